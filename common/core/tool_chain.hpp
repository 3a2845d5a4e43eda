#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "base/no_cancellation.hpp"
#include "base/single_writer_atomic.hpp"
#include "core/foreign_tool.hpp"
#include "core/roles.hpp"
#include "kp/define_tool.hpp"

namespace kp {

constexpr Topics topic_of(Kind kind) {
  if (kind == Kind::region) return topic::regions;
  if (kind == Kind::copy) return topic::copies;
  return kind == Kind::fence ? topic::fences : topic::kernels;
}

/// A tool, and its place in the list.
struct LoadedTool {
  Tool* tool = nullptr;
  std::string name;
  int position = 0;
  std::uint8_t selectors_before = 0;  ///< How many selectors a kernel must pass to get to it.
  bool only_selects = false;
  bool is_fast_listener = false;
  ToolDefinition* definition = nullptr;  ///< Null for a foreign tool and for a selector's closer.
  Reporter* reporter = nullptr;          ///< Each of these four is `tool` or null.
  Selector* selector = nullptr;
  DeviceTimed* device_timed = nullptr;
  ForeignTool* foreign = nullptr;
  SingleWriterAtomic<bool> has_failed;

  bool is_reporter() const { return reporter != nullptr; }
  bool saves_on(Reporter::Saving occasion) const {
    return is_reporter() && reporter->saving() >= occasion;
  }
  bool takes_flushes() const { return (tool->topics() & topic::flushes) != 0; }

  /// Runs `work(Tool&)`. A tool that throws is switched off, and the others go on.
  template <class Work>
  void call(Work work) {
    if (has_failed) return;
    const NoCancellation no_cancellation(!is_fast_listener);
    try {
      work(*tool);
    } catch (...) {
      has_failed = true;
      report_failure(name + " failed and is switched off");
    }
  }
};

/// The tools that one dispatcher serves: the one that Kokkos called, and those after it in the
/// list.
class ToolChain {
 public:
  ToolChain(ToolDefinition& first, int position);

  std::deque<LoadedTool>& tools() { return tools_; }
  const std::vector<LoadedTool*>& selectors() const { return selectors_; }

  bool has(const std::function<bool(const LoadedTool&)>& is_wanted) const {
    return std::any_of(tools_.begin(), tools_.end(), is_wanted);
  }
  /// Those that want to be told of `topic`, in the order of the list.
  std::vector<LoadedTool*> listeners(Topics topic, std::size_t selectors_passed);
  /// Whether a reporter wants `topic` recorded.
  bool records(Topics topic, std::size_t selectors_passed) const;
  bool wants_details() const;

  /// Makes the tools, which have finished, ready for another `start`.
  void resume();

  template <class Work>
  void call_all(Work work) {
    for (LoadedTool& tool : tools_) tool.call(work);
  }

 private:
  /// These return whether the list goes on after the entry.
  bool open(const std::string& entry, int position);
  bool add_own(ToolDefinition& definition, int position);
  bool add_foreign(void* library, const std::string& entry, int position);

  Selector* last_as_selector() const { return tools_.empty() ? nullptr : tools_.back().selector; }
  LoadedTool& add(Tool* tool, std::string name, int position);

  std::deque<LoadedTool> tools_;
  std::vector<LoadedTool*> selectors_;
  std::vector<void*> foreign_libraries_;
};

}  // namespace kp
