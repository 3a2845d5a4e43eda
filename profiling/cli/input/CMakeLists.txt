add_library(kp_input_files STATIC input_files.cpp repeat_folders.cpp)
target_include_directories(kp_input_files PUBLIC ../..)
target_link_libraries(kp_input_files PUBLIC kp_formats)
