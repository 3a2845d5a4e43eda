#!/usr/bin/env bash
# Runs the tests labelled `kokkos` on each Kokkos in Debian unstable. Debian 12's own is 3.4, which
# raises no fence events. Nothing is installed: the packages are unpacked into build-kokkos/.
#
# Unstable changes daily, so if its packages cannot be downloaded, this says so and succeeds.
# The build folder of the preset `ci` is reused: only the code that depends on Kokkos is compiled.
set -euo pipefail
cd "$(dirname "$0")/../.."
source cmake/setup.sh
source tests/recent-kokkos/debian-unstable.sh

kokkos_packages=(libkokkos-dev libtrilinos-kokkos-dev)
runtime_packages=(libc6 libstdc++6 libgcc-s1 libgomp1)
folder=$PWD/build-kokkos

# download <package> <folder>. The name of the package with the library changes with each release.
download() {
  local library
  library=$(on_unstable apt-cache depends "$1" | awk '$1 == "Depends:" && $2 ~ /kokkos/ { print $2 }')
  (cd "$2" && on_unstable apt-get -qq download "$1" "$library" "${runtime_packages[@]}")
}

skip() {
  printf '\n%s\n' "!!!!!!!! SKIPPED: the tests on $1, because it could not be downloaded. !!!!!!!!" >&2
}

# test_on <folder of downloaded packages>
test_on() {
  local archive
  for archive in "$1"/*.deb; do dpkg --extract "$archive" "$1"; done
  cp tests/recent-kokkos/KokkosConfig.cmake "$1"/usr/lib/*/cmake/Kokkos/KokkosConfigVersion.cmake "$1"
  # If CMake rejected this Kokkos, it would take the system's.
  cmake --preset recent-kokkos -DKokkos_DIR="$1" | grep -F "from $1"
  cmake --build --preset recent-kokkos --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}"
  ctest --preset recent-kokkos --parallel "$(cores)"
}

install_for_tests
rm -rf "$folder"
if ! update_unstable; then
  skip "Kokkos from Debian unstable"
  exit
fi

trap 'configure ci >/dev/null' EXIT  # Back to the system's Kokkos.
for package in "${kokkos_packages[@]}"; do
  mkdir -p "$folder/$package"
  if download "$package" "$folder/$package"; then
    test_on "$folder/$package"
  else
    skip "$package from Debian unstable"
  fi
done
