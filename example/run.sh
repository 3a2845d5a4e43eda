#!/usr/bin/env bash
# Installs what is missing, builds, profiles the example and shows the reports.
# Kokkos_ROOT picks another Kokkos than Debian's.
set -euo pipefail
cd "$(dirname "$0")/.."
source cmake/setup.sh

install_for_build
configure_and_build default
if [[ ! -x build/bin/kp_example ]]; then
  echo "The example needs Kokkos: install libtrilinos-kokkos-dev, or set Kokkos_ROOT." >&2
  exit 1
fi

heading() { printf '\n==== %s\n' "$1"; }
library() { compgen -G "$PWD/build/lib/libkp_$1.*"; }

reports=build/example-reports
rm -rf "$reports"

heading "The example, under the kernel timer, space-time-stack and memory-events at once"
KOKKOS_TOOLS_LIBS="$(library kernel_timer);$(library space_time_stack);$(library memory_events)" \
  KOKKOS_TOOLS_OUTPUT_DIR=$reports KOKKOS_TOOLS_TIMER_BINARY=1 build/bin/kp_example

heading "kp_reader $reports"
build/bin/kp_reader "$reports"

heading "The first memory events"
head -n 10 "$reports"/*.mem_events

heading "kp run -- build/bin/kp_example"
build/bin/kp run -o "$reports/profile" -- build/bin/kp_example
