# The profile's energy counters, which need no vendor's library to build or to load.
add_library(kp_energy_sources STATIC cray.cpp energy_sources.cpp nvml.cpp powercap.cpp)
target_link_libraries(kp_energy_sources PRIVATE kp_core kp_model ${CMAKE_DL_LIBS})
