#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. Arguments go to ctest, such as `-R Fences`.
# Kokkos_ROOT picks another Kokkos than Debian's, and KP_PRESET another preset: edit, ci, asan or tsan.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/setup.sh

preset=${KP_PRESET:-tests}
install_for_tests
configure_and_build "$preset"
# Many tests mostly wait.
ctest --preset "$preset" --parallel $((2 * $(cores))) "$@"
