#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "base/settings.hpp"
#include "core/threads.hpp"
#include "core/tool_chain.hpp"
#include "kokkos/back_ends.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "kp/abi.hpp"

namespace kp {

/// When a span needs a fence. Each rule asks for fences wherever those before it do.
enum class FenceRule : std::uint8_t { never, unless_device_timed, if_asynchronous, always };

/// Decides when profiling fences, and does it.
///
/// Kokkos would fence before it enters a callback, where nothing tells that fence from the
/// application's. So we ask it not to, and call its fence function from inside the callback: the
/// events that come back are then known by the callback depth.
class Fencer {
 public:
  Fencer(ThreadRegistry& threads, Repairs& repairs) : threads_(threads), repairs_(repairs) {}

  /// Whether the user has switched fences on or off.
  std::optional<bool> forced() const { return forced_; }
  void take_over_from_kokkos(abi::ToolSettings& settings);

  /// Each copy of Kokkos provides a function that fences only its own back ends, so a global fence
  /// calls them all. The `LifeCycle` keeps the list up to date, under its lock.
  void add_function(abi::FenceFunction function);
  void forget_functions_of_caller();
  void forget_all_functions() { functions_ = &no_functions_; }
  bool has_function() const { return !functions_.get()->empty(); }

  /// The `DeviceDispatcher` chooses how each back end is timed, and calls these two under its lock.
  void add_back_end(std::uint32_t device, bool is_timed_by_gpu);
  void end_device_timing();

  bool knows(std::uint32_t device) const { return (known_back_ends_ & bit_of(device)) != 0; }
  bool is_asynchronous() const { return is_due(FenceRule::if_asynchronous); }
  std::uint32_t timed_back_end() const { return timed_back_end_; }
  /// For a kernel on a device that it knows.
  SpanPart part_timed_on(std::uint32_t device) const {
    return device_type(device) == timed_back_end_ ? SpanPart::launch : SpanPart::whole;
  }

  /// For the spans of `topic` that pass that many selectors.
  FenceRule rule(ToolChain& chain, Topics topic, std::size_t selectors_passed) const;

  /// Fences if `rule` calls for it and it cannot hang, and returns whether it did. `ending` is the
  /// span whose end is being timed, if any.
  bool apply(FenceRule rule, const OpenSpan* ending = nullptr) {
    return is_due(rule) && fence(ending);
  }
  bool is_due(FenceRule rule) const { return rule >= least_due_; }

  TimingMethod timing_under(FenceRule rule, bool with_device_times) const;

  /// Kokkos does not fence before it finalizes, and a GPU's last records come only after its work.
  void wait_for_last_work() {
    if (timed_back_end_ != no_back_end && has_function()) fence(nullptr);
  }

  /// For a tool that times work itself. Returns whether all earlier work is known to have ended.
  bool wait_for_devices() {
    return !is_asynchronous() || (forced_.value_or(true) && fence(nullptr));
  }

  bool owns_fences() const { return owns_fences_; }
  /// Whether this is a fence that Kokkos made for a tool outside our callbacks. That happens only
  /// if it never asked for our settings, and only then does a label count.
  bool is_made_for_tools(const char* label) const {
    return !owns_fences_ && is_fence_for_tools(label);
  }

 private:
  using Functions = std::vector<abi::FenceFunction>;

  static constexpr std::uint64_t bit_of(std::uint32_t device) {
    return std::uint64_t{1} << std::min(device_type(device), 63U);
  }

  bool fence(const OpenSpan* ending);

  ThreadRegistry& threads_;
  Repairs& repairs_;
  const std::optional<bool> forced_ = read_switch(setting::global_fences);
  SingleWriterAtomic<bool> owns_fences_;
  const Functions no_functions_{};
  /// A list is never changed or freed, since another thread may be walking it.
  SingleWriterAtomic<const Functions*> functions_{&no_functions_};
  SingleWriterAtomic<std::uint64_t> known_back_ends_;
  SingleWriterAtomic<std::uint32_t> timed_back_end_{no_back_end};
  SingleWriterAtomic<FenceRule> least_due_{FenceRule::always};
  SingleWriterAtomic<bool> has_launch_times_;  ///< A fence after a GPU kernel was skipped.
};

}  // namespace kp
