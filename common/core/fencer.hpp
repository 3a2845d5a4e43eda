#pragma once

#include <optional>
#include <string_view>

#include "core/threads.hpp"
#include "core/tool_chain.hpp"

namespace kp {

enum class FenceRule : std::uint8_t { never, if_asynchronous, always };

/// Decides when profiling fences, and does it.
///
/// Kokkos would fence before it enters a callback, where nothing tells that fence from the
/// application's. So we ask it not to, and call its fence function from inside the callback: the
/// events that come back are then known by the callback depth.
class Fencer {
 public:
  Fencer(ThreadRegistry& threads, Repairs& repairs);

  void take_over_from_kokkos(abi::ToolSettings& settings);
  void set_function(abi::FenceFunction function) { function_ = function; }
  bool has_function() const { return function_ != nullptr; }

  void notice_default_device(std::string_view name);
  void notice_device(std::uint32_t device) {
    if (!is_host_device(device) && !asynchronous_) asynchronous_ = true;
  }

  /// For the spans of `topic` that pass `reach` selectors.
  FenceRule rule(ToolChain& chain, Topics topic, std::size_t reach) const;

  /// Fences if `rule` calls for it and it cannot hang, and returns whether it did. `ending` is the
  /// span whose end is being timed, if any.
  bool apply(FenceRule rule, const OpenSpan* ending = nullptr) {
    return is_due(rule) && fence(ending);
  }
  bool is_due(FenceRule rule) const {
    return rule == FenceRule::always || (rule == FenceRule::if_asynchronous && asynchronous_);
  }

  TimingMethod timing_under(FenceRule rule) const;

  /// For a tool that times work itself. Returns whether all earlier work is known to have ended.
  bool wait_for_devices() { return !asynchronous_ || (forced_.value_or(true) && fence(nullptr)); }

  /// Whether this is a fence that Kokkos made for a tool outside our callbacks. That happens only
  /// if it never asked for our settings, and only then does a label count.
  bool is_made_for_tools(std::string_view label) const;

 private:
  bool fence(const OpenSpan* ending);

  ThreadRegistry& threads_;
  Repairs& repairs_;
  const std::optional<bool> forced_;
  Shared<bool> owns_fences_;
  Shared<bool> asynchronous_;
  Shared<bool> has_launch_times_;  ///< The fence at the end of some device kernel was skipped.
  Shared<abi::FenceFunction> function_;
};

}  // namespace kp
