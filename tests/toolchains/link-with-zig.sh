#!/usr/bin/env bash
# Runs a link command without -exported_symbols_list, which Apple's linker has and zig's lacks.
command=()
for argument in "$@"; do
  [[ $argument == -Wl,-exported_symbols_list,* ]] || command+=("$argument")
done
exec "${command[@]}"
