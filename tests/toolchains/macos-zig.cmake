# A toolchain file: builds for macOS on Arm with the zig that run.sh installs. zig holds Clang, libc++,
# and the headers of macOS's C library.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 22.0)  # macOS 13.
set(CMAKE_SYSTEM_PROCESSOR arm64)

get_filename_component(bin ${CMAKE_CURRENT_LIST_DIR}/../../build-toolchains/zig/bin ABSOLUTE)
set(CMAKE_CXX_COMPILER ${bin}/zig c++ -target aarch64-macos)
set(CMAKE_AR ${bin}/llvm-ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${bin}/llvm-ranlib CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL ${bin}/llvm-install-name-tool CACHE FILEPATH "")
set(CMAKE_CXX_LINKER_LAUNCHER ${CMAKE_CURRENT_LIST_DIR}/link-with-zig.sh)
