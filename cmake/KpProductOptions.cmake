# How the libraries and programs are compiled, as against the example and the tests.

# The tests' own code is only linked to a sanitizer, and so compiles as it does without one.
set(kp_sanitize "")
if(KokkosTools_SANITIZERS)
  set(kp_sanitize -fsanitize=${KokkosTools_SANITIZERS})
  # UBSan's checks of each use of a pointer take a third of the build, and a null pointer faults anyway.
  set(kp_sanitizer_options ${kp_sanitize} -fno-sanitize-recover=all -O0 -g1 -D_GLIBCXX_ASSERTIONS
    -fno-sanitize=null,alignment,vptr,pointer-overflow,nonnull-attribute,returns-nonnull-attribute,object-size)
  add_link_options(${kp_sanitize})
endif()

# kp_add_product(<folder>...)
function(kp_add_product)
  get_directory_property(usual_options COMPILE_OPTIONS)
  # So that a tool still takes only what it uses from the static libraries.
  add_compile_options(-ffunction-sections -fdata-sections)
  add_link_options($<IF:$<PLATFORM_ID:Darwin>,LINKER:-dead_strip,LINKER:--gc-sections>)
  add_compile_options(${kp_sanitizer_options})
  foreach(folder IN LISTS ARGN)
    add_subdirectory(${folder})
  endforeach()
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${usual_options}")
endfunction()

# For a folder in which a sanitizer has nothing to find. It compiles as without one, so CI's cache
# has it already.
function(kp_without_sanitizers)
  if(KokkosTools_SANITIZERS)
    get_directory_property(options COMPILE_OPTIONS)
    list(REMOVE_ITEM options ${kp_sanitizer_options})
    set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
  endif()
endfunction()

# For a folder whose code runs on one thread.
function(kp_single_threaded)
  if(KokkosTools_SANITIZERS STREQUAL "thread")
    kp_without_sanitizers()
  endif()
endfunction()
