#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh SECONDS [READER]...
# Builds with Clang and libFuzzer, and fuzzes each reader, by default all, for that long. Stops at the
# first fault, whose input is left in build-fuzz/; once it is fixed, keep that in tests/fuzz/inputs/READER/,
# whose files are the seeds, and are replayed by the tests.
set -euo pipefail
cd "$(dirname "$0")/../.."
source cmake/setup.sh

seconds=${1:?Usage: $0 SECONDS [READER]...}
readers=("${@:2}")
if ((${#readers[@]} == 0)); then
  readers=(dat timer-json profile tuning-cache patterns)
fi

install_packages "${build_packages[@]}" clang libclang-rt-dev
cmake -B build-fuzz -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None \
  -DKokkosTools_ENABLE_FUZZING=ON -DKokkosTools_ENABLE_EXAMPLES=OFF >/dev/null
cmake --build build-fuzz --target kp_fuzzer --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}"

for reader in "${readers[@]}"; do
  mkdir -p "build-fuzz/corpus/$reader"
  # libFuzzer silently cuts off a seed that is longer than its limit, and then no reader accepts it.
  longest_seed=$(stat --dereference --format=%s "tests/fuzz/inputs/$reader"/* | sort -n | tail -n 1)
  build-fuzz/tests/bin/kp_fuzzer --reader="$reader" -max_total_time="$seconds" \
    -max_len=$((longest_seed + 8192)) -timeout=60 \
    -print_final_stats=1 -print_funcs=0 -artifact_prefix="build-fuzz/$reader-" \
    "build-fuzz/corpus/$reader" "tests/fuzz/inputs/$reader"
done
