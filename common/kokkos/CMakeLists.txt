add_library(kp_kokkos_facts STATIC
  copy_route.cpp
  fence_label.cpp
  kokkos_labels.cpp
  metadata.cpp
  names.cpp)
target_link_libraries(kp_kokkos_facts PUBLIC kp_text)
