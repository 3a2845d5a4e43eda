# The table at the end of configuring: what is built, and why the rest is not.

# kp_note_part(<part> <state> <remark>), where <state> is one of
#   BUILT     the remark may say with what
#   MISSING   left out for what the remark names; an error under KokkosTools_REQUIRE_ALL
#   DISABLED  left out because the user asked for that
function(kp_note_part part state remark)
  if(state STREQUAL "MISSING" AND KokkosTools_REQUIRE_ALL)
    message(FATAL_ERROR "${part} cannot be built, and KokkosTools_REQUIRE_ALL is on: ${remark}")
  elseif(state STREQUAL "BUILT")
    set(outcome "built   ")
  elseif(state MATCHES "^(MISSING|DISABLED)$")
    set(outcome "left out")
  else()
    message(FATAL_ERROR "kp_note_part: ${state} is not BUILT, MISSING or DISABLED")
  endif()
  set_property(GLOBAL APPEND PROPERTY KP_PARTS "${part}")
  set_property(GLOBAL PROPERTY "KP_PART_${part}" "${outcome}  ${remark}")
endfunction()

function(kp_print_summary)
  get_property(parts GLOBAL PROPERTY KP_PARTS)
  list(REMOVE_DUPLICATES parts)
  set(width 0)
  foreach(part IN LISTS parts)
    string(LENGTH "${part}" length)
    if(length GREATER width)
      set(width ${length})
    endif()
  endforeach()

  message(STATUS "Parts of ${PROJECT_NAME}:")
  string(REPEAT " " ${width} padding)
  foreach(part IN LISTS parts)
    string(SUBSTRING "${part}${padding}" 0 ${width} name)
    get_property(outcome GLOBAL PROPERTY "KP_PART_${part}")
    string(STRIP "${outcome}" outcome)
    message(STATUS "  ${name}  ${outcome}")
  endforeach()
endfunction()
