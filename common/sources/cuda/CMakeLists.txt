if(NOT TARGET kp_vendor::cupti)
  kp_note_part(cuda-module MISSING "no CUPTI headers of CUDA 12 or later (set CUDAToolkit_ROOT): GPUs are timed with fences")
  return()
endif()

kp_add_module(cuda kp_open_device_monitor
  counter_sampler.cpp cupti.cpp cupti_monitor.cpp cupti_records.cpp gpu_limits.cpp pm_sampling.cpp reduction_tiles.cpp)
target_link_libraries(kp_cuda_module PRIVATE kp_core kp_vendor::cupti ${CMAKE_DL_LIBS})
get_filename_component(folder "${KokkosTools_CUPTI_LIBRARY}" DIRECTORY)
target_compile_definitions(kp_cuda_module PRIVATE KP_CUPTI_FOLDER="${folder}")
kp_note_part(cuda-module BUILT "with the headers in ${KokkosTools_CUPTI_INCLUDE_DIR}")
