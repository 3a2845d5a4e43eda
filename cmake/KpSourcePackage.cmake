# The target source_package: an archive that builds with no network. It holds the files that git
# tracks and, in third-party/, the header-only libraries that configuring found or downloaded.

find_package(Git REQUIRED)
set(name kp-${PROJECT_VERSION}-source)
set(stage ${PROJECT_BINARY_DIR}/${name})

# kp_bundle(<package> <target> <its folder of headers> <its name in Debian>)
function(kp_bundle package target headers debian_name)
  get_target_property(include ${target} INTERFACE_INCLUDE_DIRECTORIES)
  list(GET include 0 include)
  file(GLOB licenses ${include}/../LICENSE* ${include}/../license.txt ${include}/../share/doc/${debian_name}/copyright)
  if(NOT licenses)
    message(FATAL_ERROR "The license of ${package} was not found near ${include}. "
      "Set CMAKE_DISABLE_FIND_PACKAGE_${package} to download the library with it.")
  endif()
  set(copy ${stage}/third-party/${package})
  list(APPEND bundling
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${include}/${headers} ${copy}/include/${headers}
    COMMAND ${CMAKE_COMMAND} -E copy ${licenses} ${copy})
  set(bundling ${bundling} PARENT_SCOPE)
endfunction()

kp_bundle(fmt fmt::fmt-header-only fmt libfmt-dev)
kp_bundle(nlohmann_json nlohmann_json::nlohmann_json nlohmann nlohmann-json3-dev)
kp_bundle(CLI11 CLI11::CLI11 CLI libcli11-dev)
kp_bundle(tsl-robin-map tsl::robin_map tsl robin-map-dev)
kp_bundle(protozero protozero::protozero protozero libprotozero-dev)
kp_bundle(RapidJSON RapidJSON::RapidJSON rapidjson rapidjson-dev)

add_custom_target(source_package VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${stage}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${stage}
  COMMAND ${GIT_EXECUTABLE} -C ${PROJECT_SOURCE_DIR} ls-files -z > tracked
  COMMAND tar -C ${PROJECT_SOURCE_DIR} --null -T ${PROJECT_BINARY_DIR}/tracked -cf ${PROJECT_BINARY_DIR}/tracked.tar
  COMMAND tar -C ${stage} -xf ${PROJECT_BINARY_DIR}/tracked.tar
  ${bundling}
  COMMAND ${CMAKE_COMMAND} -E tar czf ${name}.tar.gz ${name})
