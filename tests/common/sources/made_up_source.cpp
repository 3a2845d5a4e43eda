// All that a new metric takes. In common/sources, this file would be part of the profile.
#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/source.hpp"

namespace kp::test {
namespace {

thread_local double widgets = 0;
thread_local double largest_batch = 0;

class WidgetSource : public Source {
 public:
  std::vector<Metric> metrics() const override {
    return {{"widgets", "Widgets", "count"}, {"batch", "Largest batch", "count", Merge::max}};
  }

  void measure(double* amounts) override {
    if (widgets < 0) throw std::runtime_error("the widgets are gone");
    amounts[0] = std::exchange(widgets, 0);
    amounts[1] = std::exchange(largest_batch, 0);
  }
};

const SourceDefinition definition("widgets", []() -> std::unique_ptr<Source> {
  return std::make_unique<WidgetSource>();
});

}  // namespace

/// What the application does that is measured.
extern "C" KP_API void make_widgets(double count) {
  widgets += count;
  largest_batch = std::max(largest_batch, count);
}

}  // namespace kp::test
