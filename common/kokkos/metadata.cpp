#include "kokkos/metadata.hpp"

#include <algorithm>
#include <array>

#include "base/text/strings.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace {

using Release = std::array<long long, 3>;

Release release_of(std::string_view version) {
  const std::vector<std::string_view> parts = split(version, '.');
  Release release{};
  for (std::size_t index = 0; index < std::min(parts.size(), release.size()); ++index)
    release[index] = parse_integer(parts[index]).value_or(0);
  return release;
}

std::string declared(const std::map<std::string, std::string>& metadata, const char* key) {
  return metadata.count(key) > 0 ? metadata.at(key) : "";
}

}  // namespace

std::string back_end_name(std::string_view default_device) {
  const std::string type = display_name(default_device);
  return type.substr(type.rfind(':') + 1);
}

bool hides_fences(const std::map<std::string, std::string>& metadata) {
  return starts_with(declared(metadata, kokkos_version_key), "3.4.");
}

bool may_have_unlabelled_scratch(const std::map<std::string, std::string>& metadata) {
  const std::string version = declared(metadata, kokkos_version_key);
  return split(version, '.').size() >= 2 && release_of(version) < Release{4, 4, 0} &&
         !contains(declared(metadata, default_device_key), "Serial");
}

bool recounts_tiles(std::string_view version) { return release_of(version) >= Release{5, 2, 2}; }

}  // namespace kp
