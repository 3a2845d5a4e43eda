#pragma once

#include "kokkos/back_ends.hpp"
#include "record/node_tree.hpp"

namespace kp {

/// A span that has begun. Other threads may copy it while its own thread changes it.
struct OpenSpan {
  SingleWriterAtomic<std::uint64_t> id;
  SingleWriterAtomic<const Label*> label;
  SingleWriterAtomic<SpanTraits> traits;
  SingleWriterAtomic<std::uint32_t> device;
  SingleWriterAtomic<bool> is_host_kernel;
  SingleWriterAtomic<std::uint64_t> bytes;  ///< Set only for a copy or an MPI call.
  SingleWriterAtomic<Ticks> begin;
  /// When its thread first went on to something else, or 0. If it threw, it was over by then.
  SingleWriterAtomic<Ticks> moved_on_at;
  SingleWriterAtomic<Node*>
      outer;                       ///< Where what follows it is recorded. Null once it is detached.
  SingleWriterAtomic<Node*> node;  ///< Null if no tool records it.
  /// The `unconfirmed` node of `outer`, once something has been recorded there during this span.
  SingleWriterAtomic<Node*> unconfirmed;
  /// For an operation inside another: its node if the outer one ends. Only an allocation sets it.
  SingleWriterAtomic<Node*> node_if_nested;

  SpanKey key() const { return {label, traits}; }
  Kind kind() const { return traits.get().kind; }
  /// Its node or, if no tool records it, that of the span around it.
  Node& place() const { return node != nullptr ? *node : *outer; }
  bool is_detached() const { return outer == nullptr; }

  /// The best guess at its end, if that has not come by `now`.
  Ticks assumed_end(Ticks now) const {
    return kind() == Kind::region || moved_on_at == 0 ? now : moved_on_at.get();
  }
};

/// Where a thread was when it queued work for a GPU.
struct LaunchOrigin {
  /// The kernel or copy, if a tool records it. For work from outside Kokkos, the span around it.
  const Node* node = nullptr;
  std::uint64_t span_id = 0;  ///< 0 for work from outside Kokkos, which has no `key` either.
  SpanKey key;
};

/// An end that came on another thread than the begin.
struct PostedEnd {
  std::uint64_t id = 0;
  Ticks when = 0;
};

}  // namespace kp
