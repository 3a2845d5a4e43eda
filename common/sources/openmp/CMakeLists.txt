# The profile's timing of OpenMP's threads, which needs no OpenMP to build or to load.
add_library(kp_thread_timing STATIC thread_timing.cpp)
target_link_libraries(kp_thread_timing PRIVATE kp_interception)
