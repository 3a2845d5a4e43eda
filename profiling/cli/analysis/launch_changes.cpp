#include "cli/analysis/launch_changes.hpp"

#include <array>
#include <cmath>

#include "base/text/units.hpp"
#include "cli/analysis/hardware_text.hpp"

namespace kp {
namespace {

void add_shape_changes(const JobRow& before, const JobRow& after,
                       std::vector<LaunchChange>& changes) {
  constexpr std::array<std::pair<const char*, std::string ShapeTexts::*>, 8> facts{
      {{"grid", &ShapeTexts::grid},
       {"block", &ShapeTexts::block},
       {"tile", &ShapeTexts::tile},
       {"registers", &ShapeTexts::registers},
       {"shared memory", &ShapeTexts::shared},
       {"local memory", &ShapeTexts::local},
       {"occupancy", &ShapeTexts::occupancy},
       {"limited by", &ShapeTexts::limit}}};
  if (before.shapes.all().empty() || after.shapes.all().empty()) return;
  const ShapeTexts old_texts(before.shapes.longest_first().front());
  const ShapeTexts new_texts(after.shapes.longest_first().front());
  const auto or_dash = [](const std::string& text) { return text.empty() ? "-" : text; };
  for (const auto& [fact, text] : facts) {
    if (old_texts.*text != new_texts.*text)
      changes.push_back({after.label, fact, or_dash(old_texts.*text), or_dash(new_texts.*text)});
  }
}

}  // namespace

std::vector<LaunchChange> launch_changes(const Summary& before, const Summary& after) {
  constexpr double least_efficiency_change = 0.1;
  constexpr double least_share_for_efficiency = 0.01;  // That of a slight kernel is mostly noise.
  std::map<std::pair<std::string_view, Kind>, const JobRow*> old_kernels;
  for (const JobRow& kernel : before.kernels) old_kernels[{kernel.label, kernel.kind}] = &kernel;
  std::vector<LaunchChange> changes;
  for (const JobRow& kernel : after.kernels) {
    const auto old_kernel = old_kernels.find({kernel.label, kernel.kind});
    if (old_kernel == old_kernels.end()) continue;
    add_shape_changes(*old_kernel->second, kernel, changes);
    const std::optional<double> old_share = thread_efficiency(*old_kernel->second);
    const std::optional<double> new_share = thread_efficiency(kernel);
    if (old_share && new_share && std::abs(*new_share - *old_share) >= least_efficiency_change &&
        kernel.timing.seconds >= least_share_for_efficiency * after.seconds) {
      changes.push_back({kernel.label, "threads busy", rounded_text(100 * *old_share) + '%',
                         rounded_text(100 * *new_share) + '%'});
    }
  }
  return changes;
}

}  // namespace kp
