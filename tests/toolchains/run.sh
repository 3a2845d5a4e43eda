#!/usr/bin/env bash
# Usage: tests/toolchains/run.sh [CHECK]...
# Builds kp with the compilers that clusters have, with warnings as errors. By default it runs all:
#
#   gcc8     GCC 8, on the source package, with no network and none of the system's headers
#   gcc      the newest GCC
#   clang    Debian's Clang
#   nvcc     Kokkos's nvcc_wrapper, which must be in PATH or in $Kokkos_ROOT/bin, with nvcc
#   macos    compiles and links for macOS with zig, and runs nothing
#   cross    a cross build that finds an MPI
#   too-old  GCC 7, which configuring must refuse
#   archive  the preset `package`, whose archive must run on RHEL 8
#
# The first four also run the example. This needs Debian on x86-64, and micromamba. Each build takes
# minutes, so CI does not run it; CMAKE_BUILD_TYPE=None saves time by not optimizing.
set -euo pipefail
cd "$(dirname "$0")/../.."
source cmake/setup.sh

all_checks=(gcc8 gcc clang nvcc macos cross too-old archive)
toolchains=$PWD/build-toolchains
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}

conda_gcc() { echo "$toolchains/$1/bin/x86_64-conda-linux-gnu-g++"; }

# expect <text> <command>...: the command must succeed, and print that text.
expect() {
  local output
  if ! output=$("${@:2}" 2>&1) || [[ $output != *"$1"* ]]; then
    printf '%s\n%s\n' "$output" "Expected success and \"$1\" from: ${*:2}" >&2
    return 1
  fi
}

# build <source folder> <CMake option>..., in the current check's folder.
build() {
  cmake -S "$1" -B "$folder" -DKokkosTools_WARNINGS_AS_ERRORS=ON "${@:2}"
  cmake --build "$folder"
}

run_example() {
  local bin=$folder/bin
  cd "$(mktemp -d "$folder/run-XXXXXX")"
  expect "That is right" "$bin/kp" run -o profile -- "$bin/kp_example"
  expect diffuse "$bin/kp" report profile
  expect "- diffuse" "$bin/kp_example" kernel-timer
  expect "|-> " "$bin/kp" run -t space-time-stack -- "$bin/kp_example"
  expect_every_tool_loads "$bin/kp"
}

# expect_every_tool_loads <the command that starts kp>...
expect_every_tool_loads() {
  expect kernel-timer "$@" tools
  "$@" tools | awk '/cannot be loaded|not one of/ { print; failed = 1 } END { exit failed }'
}

# unpack <archive> <folder>
unpack() {
  rm -rf "$2"
  mkdir -p "$2"
  tar -xf "$1" -C "$2" --strip-components=1
}

# build_offline <CMake option>...: from the source package, as on a machine with only a compiler.
build_offline() {
  configure_and_build source >/dev/null
  unpack build-source/kp-*-source.tar.gz "$folder/source"
  build "$folder/source" -DFETCHCONTENT_FULLY_DISCONNECTED=ON -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON \
    -DCMAKE_FIND_ROOT_PATH="$folder/nothing" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY "$@"
}

# conda-forge's GCC knows nothing of Debian's folders, and links to an older glibc than Kokkos and MPI need.
with_debians_libraries=(-DCMAKE_LIBRARY_ARCHITECTURE=x86_64-linux-gnu -DCMAKE_EXE_LINKER_FLAGS="-Wl,--allow-shlib-undefined")

check_gcc8() {
  install_gcc8
  build_offline -DCMAKE_CXX_COMPILER="$(conda_gcc gcc8)" "${with_debians_libraries[@]}"
  run_example
}

check_gcc() {
  install_toolchain gcc gxx_impl_linux-64 sysroot_linux-64=2.34
  build . -DCMAKE_CXX_COMPILER="$(conda_gcc gcc)" "${with_debians_libraries[@]}" -DKokkosTools_REQUIRE_ALL=ON \
    -DCMAKE_CXX_FLAGS="-idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu"
  run_example
}

check_clang() {
  install_packages clang
  build . -DCMAKE_CXX_COMPILER=clang++ -DKokkosTools_REQUIRE_ALL=ON
  run_example
}

check_nvcc() {
  local wrapper
  if ! wrapper=$(PATH=$PATH:${Kokkos_ROOT:-}/bin command -v nvcc_wrapper); then
    echo "nvcc_wrapper is neither in PATH nor in \$Kokkos_ROOT/bin. Kokkos's source has it, in bin/." >&2
    return 1
  fi
  # Its default, sm_70, is too old for CUDA 13.
  build . -DCMAKE_CXX_COMPILER="$wrapper" -DCMAKE_CXX_FLAGS=-arch=sm_80 -DKokkosTools_REQUIRE_ALL=ON
  run_example
}

check_macos() {
  install_toolchain zig zig llvm-tools
  build_offline --toolchain "$PWD/tests/toolchains/macos-zig.cmake" -DKokkosTools_ENABLE_EXAMPLES=OFF
  expect "Mach-O" "$toolchains/zig/bin/llvm-readobj" "$folder/lib/libkp_kernel_timer.dylib"
}

# Naming the system makes a cross build, in which CMake can run no program, even with this machine's compiler.
check_cross() {
  local cross=(cmake --fresh -B "$folder" -DCMAKE_SYSTEM_NAME=Linux)
  expect "set MPI_CXX_LIBRARY_VERSION_STRING" "${cross[@]}"
  expect "for Open MPI v4" "${cross[@]}" -DMPI_CXX_LIBRARY_VERSION_STRING="Open MPI v4.1"
  cmake --build "$folder" --target kp_mpi_module
}

check_too-old() {
  install_toolchain gcc7 gxx_impl_linux-64=7
  local output
  if output=$(cmake --fresh -B "$folder" -DCMAKE_CXX_COMPILER="$(conda_gcc gcc7)" 2>&1); then
    echo "Configuring accepted GCC 7." >&2
    return 1
  fi
  expect "or its standard library is too old" tr -s ' \n' ' ' <<<"$output"
}

check_archive() {
  install_gcc8
  configure_and_build package
  unpack build-package/kp-*.tar.gz "$folder/prefix"
  tests/toolchains/check-versions.sh "$folder/prefix"
  if readelf --dynamic "$folder"/prefix/{bin/*,lib/*.so,lib/kp/*} | grep -E "\(RPATH\)|\(RUNPATH\).*$PWD"; then
    echo "The archive's binaries look for libraries in this checkout, or ahead of LD_LIBRARY_PATH." >&2
    return 1
  fi

  # That toolchain has the loader, the glibc and the libstdc++ of RHEL 8.
  local old=$toolchains/gcc8/x86_64-conda-linux-gnu
  local on_old=("$old/sysroot/lib64/ld-2.28.so" --inhibit-cache --library-path "$old/sysroot/lib64:$old/lib")
  expect_every_tool_loads "${on_old[@]}" "$folder/prefix/bin/kp"
  cmake -S tests/package/consumer -B "$folder/consumer" -DCMAKE_CXX_COMPILER="$(conda_gcc gcc8)" \
    -DCMAKE_PREFIX_PATH="$folder/prefix"
  cmake --build "$folder/consumer"
  cd "$(mktemp -d "$folder/run-XXXXXX")"
  expect "- many" "${on_old[@]}" "$folder/consumer/newer_kokkos_app"
  expect many "${on_old[@]}" "$folder/prefix/bin/kp" report .
}

checks=("${@:-${all_checks[@]}}")
for check in "${checks[@]}"; do
  if ! declare -F "check_$check" >/dev/null; then
    echo "There is no check \"$check\". There are: ${all_checks[*]}" >&2
    exit 2
  fi
done

install_for_tests
failed=0
for check in "${checks[@]}"; do
  folder=$toolchains/checks/$check
  mkdir -p "$folder"
  # Within a condition, bash would ignore `set -e` in the whole check.
  ("check_$check") &>"$folder.log" </dev/null &
  if wait $!; then
    echo "$check: passed"
  else
    tail -n 20 "$folder.log"
    echo "$check: FAILED; see $folder.log"
    ((++failed))
  fi
done
echo "$((${#checks[@]} - failed)) passed, $failed failed"
((failed == 0))
