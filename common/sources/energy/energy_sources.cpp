#include "sources/energy/energy_sources.hpp"

#include <fstream>

#include "base/settings.hpp"

namespace kp {
namespace {

/// Ranks in containers can have different host names on one node, or the same on many. The
/// kernel's id of its boot has neither fault.
std::string id_of_node() {
  constexpr std::size_t unique_length = 18;
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id.substr(0, unique_length);
}

}  // namespace

EnergySources energy_sources_of_this_process() {
  const std::filesystem::path sysfs = read_text(setting::sysfs).value_or("/sys");
  const std::string node = id_of_node();
  EnergySources sources;
  const auto add = [&](std::unique_ptr<EnergySource> source) {
    if (source != nullptr) sources.push_back(std::move(source));
  };
  if (!node.empty()) add(open_cray_counters(sysfs, node));
  if (!sources.empty()) return sources;  // Cray's counter includes what the others measure.
  if (!node.empty()) add(open_powercap(sysfs, node));
  add(open_nvml());
  return sources;
}

}  // namespace kp
