# shellcheck shell=bash
# What a machine needs to build, test and check this project. Sourced by the scripts that do so.

build_packages=(g++ make cmake git libfmt-dev nlohmann-json3-dev rapidjson-dev libcli11-dev libprotozero-dev
  robin-map-dev libdw-dev)
if [[ -z ${Kokkos_ROOT:-} ]]; then
  build_packages+=(libtrilinos-kokkos-dev)
fi
test_packages=(libgtest-dev libgmock-dev binutils gzip gdb valgrind libpapi-dev systemtap-sdt-dev protobuf-compiler
  chromium openmpi-bin libopenmpi-dev mpich libmpich-dev)
# Other makers' Node.js packages hold npm, and conflict with Debian's.
if ! command -v npm >/dev/null; then
  test_packages+=(nodejs npm)
fi
# The vendors' headers that Debian's main archive lacks.
conda_packages=(cuda-nvtx-dev ittapi-static cuda-cupti-dev)
if [[ $(uname -m) == aarch64 ]]; then
  conda_packages+=(cuda-{cudart,crt}-dev_linux-aarch64)
else
  conda_packages+=(cuda-{cudart,crt}-dev_linux-64)
fi
lint_packages=(ccache ninja-build clang-format shellcheck)

install_for_build() { install_packages "${build_packages[@]}"; }
install_for_tests() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  install_conda_packages "${conda_packages[@]}"
}
install_for_lint() {
  install_packages "${build_packages[@]}" "${test_packages[@]}" "${lint_packages[@]}"
  install_conda_packages "${conda_packages[@]}"
  # Before version 22, clang-tidy spends half its time on system headers. clang-22 has its <stddef.h>.
  install_toolchain tidy clang-tools=22 clang-22
}

# Installs the missing ones. Where it cannot, it names them and goes on: they may be there under
# other names, and CMake downloads the libraries that it does not find.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This needs what Debian packages as: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} == 0)); then
    return
  fi
  if ((EUID != 0)); then
    echo "Packages are missing. To install them: sudo apt-get install ${missing[*]}" >&2
    return
  fi
  echo "Installing ${missing[*]}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs into build-packages/, where CMake looks. Where it cannot, it names them and goes on.
install_conda_packages() {
  local package is_complete=true
  for package in "$@"; do
    compgen -G "build-packages/conda-meta/$package-[0-9]*.json" >/dev/null || is_complete=false
  done
  if $is_complete; then
    return
  fi
  conda_create build-packages "$@" --no-deps ||
    echo "Without them, the CUDA module and some connectors are left out." >&2
}

# install_toolchain <name> <conda package>...: into build-toolchains/<name>.
install_toolchain() {
  [[ -d build-toolchains/$1/bin ]] || conda_create "build-toolchains/$1" "${@:2}"
}

# The compiler and the C library of RHEL 8.
install_gcc8() {
  [[ $(uname -sm) == "Linux x86_64" ]] && install_toolchain gcc8 gxx_impl_linux-64=8 sysroot_linux-64=2.28 &&
    # conda-forge's GCC would write its own folder into the RPATH of every binary.
    sed -i 's/%{!static:-rpath [^}]*}//' build-toolchains/gcc8/lib/gcc/*/*/specs
}

# conda_create <folder> <package>...
conda_create() {
  if ! command -v micromamba >/dev/null; then
    echo "This needs from conda-forge: micromamba install ${*:2}" >&2
    echo "This script would run that, but micromamba is not in PATH, and no script here installs it." >&2
    return 1
  fi
  echo "Installing ${*:2}"
  micromamba create -q -y -p "$PWD/$1" --override-channels -c conda-forge "${@:2}"
}

cores() { getconf _NPROCESSORS_ONLN; }

# configure <preset>. CMake remembers where it found Kokkos, so a change of Kokkos_ROOT
# would otherwise go unnoticed.
configure() {
  cmake --preset "$1" -U Kokkos_DIR
}

# configure_and_build <preset>
configure_and_build() {
  configure "$1"
  cmake --build --preset "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}"
}
