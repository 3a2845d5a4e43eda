add_library(kp_interception STATIC loaded_modules.cpp redirector.cpp)
target_link_libraries(kp_interception PUBLIC kp_core kp_model ${CMAKE_DL_LIBS})
