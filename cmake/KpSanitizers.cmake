# Instruments the targets that are declared from here to `kp_stop_sanitizing`. The tests' own code is
# only linked to the sanitizer: it is most of the build, and so compiles as it does without one.

add_link_options(-fsanitize=${KokkosTools_SANITIZERS})

get_directory_property(kp_plain_options COMPILE_OPTIONS)
add_compile_options(-Og -g1 -fsanitize=${KokkosTools_SANITIZERS} -fno-sanitize-recover=all
  -D_GLIBCXX_ASSERTIONS)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

macro(kp_stop_sanitizing)
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${kp_plain_options}")
  unset(CMAKE_UNITY_BUILD)
  unset(CMAKE_UNITY_BUILD_BATCH_SIZE)
endmacro()
