#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string_view>

#include "core/runtimes.hpp"
#include "core/threads.hpp"
#include "core/tool_chain.hpp"

namespace kp {

enum class FenceRule : std::uint8_t { never, unless_device_timed, if_asynchronous, always };

/// Decides when profiling fences, and does it.
///
/// Kokkos would fence before it enters a callback, where nothing tells that fence from the
/// application's. So we ask it not to, and call its fence function from inside the callback: the
/// events that come back are then known by the callback depth.
class Fencer {
 public:
  /// Takes the first asynchronous back end and the user's choice on fences. Returns whether the
  /// back end will time its own kernels.
  using StartDeviceTiming = std::function<bool(std::uint32_t, std::optional<bool>)>;

  Fencer(const Runtimes& runtimes, ThreadRegistry& threads, Repairs& repairs,
         StartDeviceTiming start_device_timing);

  void take_over_from_kokkos(abi::ToolSettings& settings);
  bool has_function() const { return !runtimes_.fence_functions().empty(); }

  void notice_default_device(std::string_view name);
  bool knows(std::uint32_t device) const { return (known_back_ends_ & bit_of(device)) != 0; }
  void notice_device(std::uint32_t device) {
    if (!knows(device)) notice_back_end(device);
  }
  /// For a kernel on a device that has been noticed.
  Extent extent_on(std::uint32_t device) const {
    return device_type(device) == timed_back_end_ ? Extent::launch : Extent::whole;
  }

  /// The GPU has timed its kernels so far, and from now on they need fences.
  void end_device_timing();

  /// For the spans of `topic` that pass `reach` selectors.
  FenceRule rule(ToolChain& chain, Topics topic, std::size_t reach) const;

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

  /// Whether this is a fence that Kokkos made for a tool outside our callbacks. That happens only
  /// if it never asked for our settings, and only then does a label count.
  bool is_made_for_tools(std::string_view label) const;

 private:
  static constexpr std::uint64_t bit_of(std::uint32_t device) {
    return std::uint64_t{1} << std::min(device_type(device), 63U);
  }

  bool is_asynchronous() const { return is_due(FenceRule::if_asynchronous); }
  void notice_back_end(std::uint32_t device);
  bool fence(const OpenSpan* ending);

  const Runtimes& runtimes_;
  ThreadRegistry& threads_;
  Repairs& repairs_;
  const std::optional<bool> forced_;
  SingleWriterAtomic<bool> owns_fences_;
  const StartDeviceTiming start_device_timing_;
  ReentrantMutex back_ends_mutex_;  ///< For the writer of the next three.
  SingleWriterAtomic<std::uint64_t> known_back_ends_;
  SingleWriterAtomic<std::uint32_t> timed_back_end_{no_back_end};
  SingleWriterAtomic<FenceRule> least_due_{FenceRule::always};
  SingleWriterAtomic<bool>
      has_launch_times_;  ///< The fence at the end of some device kernel was skipped.
};

}  // namespace kp
