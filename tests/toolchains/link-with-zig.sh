#!/usr/bin/env bash
# Runs a link command without "-Xlinker -exported_symbols_list -Xlinker FILE". Apple's linker has
# that option, and zig's lacks it.
command=()
while (($# > 0)); do
  if [[ ${2:-} == -exported_symbols_list ]]; then
    shift 4
  else
    command+=("$1")
    shift
  fi
done
exec "${command[@]}"
