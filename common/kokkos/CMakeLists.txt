add_library(kp_kokkos_facts STATIC
  kokkos_labels.cpp
  names.cpp
  view_storage.cpp)
target_link_libraries(kp_kokkos_facts PUBLIC kp_text)
