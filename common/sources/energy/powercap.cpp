// The energy of a node's processors and memory, from Linux's RAPL zones. AMD's have Intel's name.
// Since Linux 5.10, only root may read them unless the administrator allows it.
#include <fstream>

#include "base/text/strings.hpp"
#include "sources/energy/energy_sources.hpp"

namespace kp {
namespace {

std::optional<double> joules_in(const std::filesystem::path& file) {
  std::uint64_t microjoules = 0;
  if (!(std::ifstream(file) >> microjoules)) return std::nullopt;
  return static_cast<double>(microjoules) * 1e-6;
}

/// The other zones would count something twice: `core` and `uncore` are inside their package,
/// `psys` is around all, and `intel-rapl-mmio` is a second way to the same counters.
bool is_counted(const std::filesystem::path& zone) {
  if (!starts_with(zone.filename().native(), "intel-rapl:")) return false;
  std::string name;
  std::ifstream(zone / "name") >> name;
  return starts_with(name, "package-") || name == "dram";
}

class Powercap final : public EnergySource {
 public:
  Powercap(std::filesystem::path folder, std::string node)
      : folder_(std::move(folder)), node_(std::move(node)) {}

  const char* name() const override { return "powercap"; }

  std::vector<EnergyReading> read() override {
    if (!zones_) zones_ = readable_zones();
    std::vector<EnergyReading> readings;
    for (const auto& [zone, range] : *zones_) {
      if (const std::optional<double> joules = joules_in(folder_ / zone / "energy_uj"))
        readings.push_back({node_ + '/' + zone, *joules, range});
    }
    return readings;
  }

 private:
  /// The joules at which each counter wraps round, by its zone's name.
  using Zones = std::map<std::string, double>;

  Zones readable_zones() const {
    Zones zones;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, unreadable)) {
      const std::filesystem::path& zone = entry.path();
      if (is_counted(zone) && joules_in(zone / "energy_uj"))
        zones[zone.filename()] = joules_in(zone / "max_energy_range_uj").value_or(0);
    }
    return zones;
  }

  std::filesystem::path folder_;
  std::string node_;
  std::optional<Zones>
      zones_;  ///< Listed at the first reading, which is not on the application's thread.
};

}  // namespace

std::unique_ptr<EnergySource> open_powercap(const std::filesystem::path& sysfs,
                                            const std::string& node) {
  const std::filesystem::path folder = sysfs / "class/powercap";
  if (std::error_code missing; !std::filesystem::is_directory(folder, missing)) return nullptr;
  return std::make_unique<Powercap>(folder, node);
}

}  // namespace kp
