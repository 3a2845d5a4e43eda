# GoogleTest has no labels, so CTest reads them from comments in the tests' sources:
#
#   // Label: threads                  on the line above a TEST, TEST_F or TEST_P
#   // Label of every test: threads    anywhere in a file
#
# threads  runs under ThreadSanitizer too (the preset tsan)
# kokkos   runs on each recent Kokkos too (tests/recent-kokkos/run.sh)

# kp_label_tests(<the program's tests> <its folder> <its sources>), called when CTest starts.
function(kp_label_tests tests folder sources)
  set(label "(threads|kokkos)\n")
  set(test "TEST[_FP]*\\(([A-Za-z0-9]+),[ \n]+([A-Za-z0-9]+)\\)")
  foreach(source IN LISTS sources)
    get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${folder}")
    file(READ "${source}" text)
    string(REGEX MATCHALL "// Labels?[ :][^\n]*\n(${test})?" comments "${text}")
    foreach(comment IN LISTS comments)
      if(comment MATCHES "^// Label: ${label}${test}")
        set(name ${CMAKE_MATCH_1})
        set(headings "${comment}")
      elseif(comment MATCHES "^// Label of every test: ${label}")
        set(name ${CMAKE_MATCH_1})
        string(REGEX MATCHALL "\n${test}" headings "${text}")
      else()
        message(FATAL_ERROR "${source} has a label that is unknown, or above no test:\n${comment}")
      endif()
      foreach(heading IN LISTS headings)
        string(REGEX MATCH "${test}" heading "${heading}")
        set(instances "${tests}")  # A TEST_P has several, named Prefix/Suite.Name/Value.
        list(FILTER instances INCLUDE REGEX "(^|/)${CMAKE_MATCH_1}\\.${CMAKE_MATCH_2}(/|$)")
        set_tests_properties(${instances} PROPERTIES LABELS ${name})
      endforeach()
    endforeach()
  endforeach()
endfunction()
