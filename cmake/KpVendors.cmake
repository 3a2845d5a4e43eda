# Looks for what the connectors and modules are built with. Each vendor that is found gets a target
# kp_vendor::<name>, which adds no library that a tool would need in order to load.

# Where cmake/setup.sh puts what Debian lacks. It is searched last.
set(kp_packages ${PROJECT_SOURCE_DIR}/build-packages)

function(kp_add_vendor name include_dir)
  add_library(kp_vendor::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(kp_vendor::${name} INTERFACE ${include_dir})
  target_link_libraries(kp_vendor::${name} INTERFACE ${ARGN})
endfunction()

# Sets `result` to whether the header was found, and mentions `word`.
function(kp_header_has result folder header word)
  set(lines "")
  if(EXISTS "${folder}/${header}")
    file(STRINGS "${folder}/${header}" lines REGEX "${word}" LIMIT_COUNT 1)
  endif()
  string(COMPARE NOTEQUAL "${lines}" "" found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()

find_program(KokkosTools_NVCC nvcc)
set(kp_nvcc_root "")
if(KokkosTools_NVCC)
  get_filename_component(kp_nvcc_root "${KokkosTools_NVCC}" REALPATH)
  get_filename_component(kp_nvcc_root "${kp_nvcc_root}/../.." ABSOLUTE)
endif()
set(kp_cuda_places
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH ${kp_nvcc_root}
  PATHS /usr/local/cuda ${kp_packages})
set(kp_cuda_parts targets/${CMAKE_SYSTEM_PROCESSOR}-linux targets/sbsa-linux extras/CUPTI)
list(TRANSFORM kp_cuda_parts APPEND /include OUTPUT_VARIABLE kp_cuda_includes)
list(TRANSFORM kp_cuda_parts APPEND /lib64 OUTPUT_VARIABLE kp_cuda_libraries)
find_path(KokkosTools_NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h ${kp_cuda_places} PATH_SUFFIXES include ${kp_cuda_includes})
if(KokkosTools_NVTX_INCLUDE_DIR)
  kp_add_vendor(nvtx ${KokkosTools_NVTX_INCLUDE_DIR} ${CMAKE_DL_LIBS})
endif()

# CUPTI's headers include CUDA's. The library's folder is only a place to try at run time.
find_path(KokkosTools_CUDA_INCLUDE_DIR cuda.h ${kp_cuda_places} PATH_SUFFIXES include ${kp_cuda_includes})
find_path(KokkosTools_CUPTI_INCLUDE_DIR cupti_activity.h ${kp_cuda_places} PATH_SUFFIXES include ${kp_cuda_includes})
find_library(KokkosTools_CUPTI_LIBRARY cupti ${kp_cuda_places} PATH_SUFFIXES lib64 lib ${kp_cuda_libraries})
kp_header_has(kp_found "${KokkosTools_CUDA_INCLUDE_DIR}" cuda.h "define CUDA_VERSION (1[2-9]|[2-9][0-9])[0-9][0-9][0-9]")
if(kp_found AND KokkosTools_CUPTI_INCLUDE_DIR)
  kp_add_vendor(cupti "${KokkosTools_CUPTI_INCLUDE_DIR};${KokkosTools_CUDA_INCLUDE_DIR}")
endif()

set(kp_vtune_places
  HINTS ${VTune_ROOT} ${VTUNE_HOME} ENV VTune_ROOT ENV VTUNE_HOME ENV VTUNE_PROFILER_DIR
  PATHS /opt/intel/oneapi/vtune/latest ${kp_packages})
find_path(KokkosTools_ITT_INCLUDE_DIR ittnotify.h ${kp_vtune_places} PATH_SUFFIXES include sdk/include)
find_library(KokkosTools_ITT_LIBRARY libittnotify.a ${kp_vtune_places} PATH_SUFFIXES lib64 sdk/lib64 lib)
if(KokkosTools_ITT_INCLUDE_DIR AND KokkosTools_ITT_LIBRARY)
  kp_add_vendor(itt ${KokkosTools_ITT_INCLUDE_DIR} ${KokkosTools_ITT_LIBRARY} ${CMAKE_DL_LIBS})
endif()

# The high-level interface is in PAPI 6 and later. The library's path is only a place to try first.
set(kp_papi_places HINTS ${PAPI_ROOT} ENV PAPI_ROOT ENV PAPI_DIR)
find_path(KokkosTools_PAPI_INCLUDE_DIR papi.h ${kp_papi_places} PATH_SUFFIXES include)
find_library(KokkosTools_PAPI_LIBRARY libpapi.so ${kp_papi_places} PATH_SUFFIXES lib64 lib)
kp_header_has(kp_found "${KokkosTools_PAPI_INCLUDE_DIR}" papi.h PAPI_hl_region_begin)
if(kp_found)
  kp_add_vendor(papi ${KokkosTools_PAPI_INCLUDE_DIR})
  target_compile_definitions(kp_vendor::papi INTERFACE
    KP_PAPI_LIBRARY="$<IF:$<BOOL:${KokkosTools_PAPI_LIBRARY}>,${KokkosTools_PAPI_LIBRARY},libpapi.so>")
endif()

# macOS has another header of this name.
find_path(KokkosTools_SDT_INCLUDE_DIR sys/sdt.h)
kp_header_has(kp_found "${KokkosTools_SDT_INCLUDE_DIR}" sys/sdt.h STAP_PROBE)
if(kp_found)
  kp_add_vendor(sdt ${KokkosTools_SDT_INCLUDE_DIR})
endif()

mark_as_advanced(KokkosTools_NVCC KokkosTools_NVTX_INCLUDE_DIR KokkosTools_CUDA_INCLUDE_DIR
  KokkosTools_CUPTI_INCLUDE_DIR KokkosTools_CUPTI_LIBRARY KokkosTools_ITT_INCLUDE_DIR
  KokkosTools_ITT_LIBRARY KokkosTools_PAPI_INCLUDE_DIR KokkosTools_PAPI_LIBRARY
  KokkosTools_SDT_INCLUDE_DIR)
