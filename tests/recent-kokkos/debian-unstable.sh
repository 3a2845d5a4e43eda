# shellcheck shell=bash
# Downloads from Debian unstable without touching the system's sources, lists or packages.

unstable_state=$PWD/build-kokkos/apt

# on_unstable <apt-get or apt-cache> <argument>...
on_unstable() {
  "$1" -o Dir::Etc::SourceList="$unstable_state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o Dir::State::Lists="$unstable_state/lists" -o Dir::State::status=/dev/null \
    -o Dir::Cache="$unstable_state" "${@:2}"
}

# The mirror from which this machine gets its own release of Debian.
debian_mirror() {
  local release
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016  # These are apt's variables.
  apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' 'Component: main' |
    awk -v release="$release" '($1 == release || $1 == "stable") && !found++ { print $2 }' | grep .
}

# Downloads the list of packages, and checks Debian's signature on it.
update_unstable() {
  local mirror
  if ! mirror=$(debian_mirror); then
    echo "apt's sources name no Debian mirror." >&2
    return 1
  fi
  mkdir -p "$unstable_state/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" \
    >"$unstable_state/sources.list"
  on_unstable apt-get -qq update --error-on=any
}
