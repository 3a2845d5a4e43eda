# Joins the page's files into bytes for the compiler, so that building kp needs no Node.js.

# Sets `result` to the source expression with which a Content-Security-Policy allows just `text`.
function(kp_policy_hash result text)
  set(digits "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
  string(SHA256 hex "${text}")
  set(base64 "")
  foreach(start RANGE 0 63 3)  # Three hexadecimal digits make two of base 64.
    string(SUBSTRING "${hex}00" ${start} 3 bits)
    foreach(shift 6 0)
      math(EXPR value "(0x${bits} >> ${shift}) & 63")
      string(SUBSTRING "${digits}" ${value} 1 digit)
      string(APPEND base64 "${digit}")
    endforeach()
  endforeach()
  string(SUBSTRING "${base64}" 0 43 base64)
  set(${result} "'sha256-${base64}='" PARENT_SCOPE)
endfunction()

# kp_read_joined(<result> <file>...). A change to one of the files makes the build configure again.
function(kp_read_joined result)
  set(joined "")
  foreach(name IN LISTS ARGN)
    file(READ "${name}" text)
    string(APPEND joined "${text}")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

kp_read_joined(page page/page.html)
kp_read_joined(style page/theme.css page/layout.css page/tables.css page/charts.css
  page/budget.css page/limits.css page/print.css)
# The modules become one, without their imports, so no two may declare the same name. A module
# comes after those that it imports.
kp_read_joined(script
  page/data.js
  page/units.js
  page/estimates.js
  page/dom.js
  page/view_state.js
  page/printing.js
  page/search.js
  page/tabs.js
  page/pager.js
  page/chart.js
  page/histogram.js
  page/table.js
  page/columns.js
  page/sites.js
  page/run.js
  page/energy.js
  page/headline.js
  page/budget_bar.js
  page/budget.js
  page/slices.js
  page/time_charts.js
  page/selected_window.js
  page/over_time.js
  page/flame_layout.js
  page/flame_caption.js
  page/flame_search.js
  page/flame_graph.js
  page/launch_shapes.js
  page/streams.js
  page/tables.js
  page/point_labels.js
  page/limits_plot.js
  page/gpu_limits.js
  page/memory.js
  page/findings.js
  page/ranks.js
  page/main.js)
string(REGEX REPLACE "\nimport {[^}]*} from \"[^\"]*\";" "" script "${script}")
kp_policy_hash(style_hash "${style}")
kp_policy_hash(script_hash "${script}")
string(CONFIGURE "${page}" page @ONLY)

# Compilers limit the length of a string literal, but not that of a list.
string(HEX "${page}" hex)
string(REGEX REPLACE "(..)" "'\\\\x\\1',\n" bytes "${hex}")
file(CONFIGURE OUTPUT page_bytes.inc CONTENT "@bytes@" @ONLY)
