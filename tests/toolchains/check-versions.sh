#!/usr/bin/env bash
# Usage: tests/toolchains/check-versions.sh FOLDER
# Fails if a binary in FOLDER needs a newer glibc, libstdc++ or libgcc than RHEL 8 has.
set -euo pipefail

declare -A newest=([GLIBC]=2.28 [GLIBCXX]=3.4.25 [CXXABI]=1.3.11 [GCC]=7.0.0)
binaries=0 faults=0
while IFS= read -r -d '' file; do
  readelf --file-header "$file" &>/dev/null || continue
  ((++binaries))
  while IFS=_ read -r library version; do
    limit=${newest[$library]:-0}
    if ! printf '%s\n' "$version" "$limit" | sort --version-sort --check=quiet; then
      echo "$file needs ${library}_$version, and RHEL 8 has $limit" >&2
      ((++faults))
    fi
  done < <(readelf --version-info "$file" | sed -n 's/.* Name: \([^ ]*\) .* Version: .*/\1/p')
done < <(find "${1:?Usage: $0 FOLDER}" -type f -print0)

echo "$binaries binaries checked, $faults versions too new"
((binaries > 0 && faults == 0))
