# Each folder may use only those before it. .ci/check-layers checks the includes against this list.
foreach(layer input symbols analysis html reports commands)
  add_subdirectory(${layer})
endforeach()
