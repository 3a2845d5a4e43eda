// The energy of a whole node of a Cray, with its GPUs. The file's one line is `<joules> J`, and on
// newer systems then a timestamp.
#include <fstream>

#include "sources/energy/energy_sources.hpp"

namespace kp {
namespace {

class CrayCounters final : public EnergySource {
 public:
  CrayCounters(std::filesystem::path file, std::string node)
      : file_(std::move(file)), node_(std::move(node)) {}

  const char* name() const override { return "cray"; }

  std::vector<EnergyReading> read() override {
    std::uint64_t joules = 0;
    std::string unit;
    if (!(std::ifstream(file_) >> joules >> unit) || unit != "J") return {};
    return {{node_, static_cast<double>(joules)}};
  }

 private:
  std::filesystem::path file_;
  std::string node_;
};

}  // namespace

std::unique_ptr<EnergySource> open_cray_counters(const std::filesystem::path& sysfs,
                                                 const std::string& node) {
  auto source = std::make_unique<CrayCounters>(sysfs / "cray/pm_counters/energy", node);
  if (source->read().empty()) return nullptr;
  return source;
}

}  // namespace kp
