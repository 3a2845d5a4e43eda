// The kinds of tool that do more than listen. They are not part of the installed interface.
#pragma once

#include <string>

#include "kp/tool.hpp"
#include "model/profile.hpp"

namespace kp {

/// A tool that sees the record instead of the frequent events, so that several cost the same as
/// one. Its `topics` say what must be recorded.
class KP_API Reporter : public Tool {
 public:
  ~Reporter() override;

  /// Whether the profile must have histograms, marks of waste, and all else that costs extra.
  virtual bool wants_details() const { return false; }

  /// When `save` is called. Each includes those before it.
  enum class Saving : std::uint8_t { never, signals, snapshots };
  virtual Saving saving() const { return Saving::never; }
  /// Writes the files of a run that has not ended, and prints nothing. Called by the `Watcher`.
  virtual void save(const Profile& /*profile*/) {}

  /// Called just before `finish`, with all that has been recorded since the first `start`.
  virtual void report(const Profile& profile) = 0;
};

/// One kernel, copy or memset as the GPU ran it. Its times are on the clock of the other events.
struct DeviceSpan {
  Kind kind = Kind::external;  ///< Like the label, that of the `Span` that launched it, if any.
  std::string_view label;      ///< For a copy, an encoded `CopyRoute`.
  std::uint32_t label_id = 0;
  std::uint32_t gpu = 0;
  std::uint32_t stream = 0;
  std::uint64_t begin_ns = 0;
  std::uint64_t end_ns = 0;
};

/// A second base, for a tool that takes the GPU's own times in place of its fences where they can
/// be had. A reporter finds them in its profile, and a listener is told of them.
class KP_API DeviceTimed {
 public:
  virtual ~DeviceTimed();

  /// If false, the tool takes them only when fences are switched off.
  virtual bool prefers_device_times() const { return true; }

  /// From now on, the spans of that back end's kernels are only their launches.
  virtual void device_times_start(std::uint32_t /*back_end*/) {}
  /// Comes late, in no order, and on any thread.
  virtual void device_span(const DeviceSpan& /*span*/) {}
};

/// A second base, for a listener such as a trace, which hears of every kernel and must be cheap.
/// Its `begin` gets the begin time of the enclosing span, which spares a reading of the clock. And
/// the core does not disable thread cancellation around its calls, so its own I/O must. It may
/// be called on the fast path, and so must never ask for a fence.
class KP_API FastListener {
 public:
  virtual ~FastListener();
};

/// A second base, for a listener that goes on with its files when another copy of Kokkos starts
/// after `finish`. Reporters and selectors go on too. Any other tool is replaced by a new object.
class KP_API Resumable {
 public:
  virtual ~Resumable();

  /// Comes before the next `start`.
  virtual void resume() = 0;
};

/// A tool that chooses the kernels which the tools after it see. As a listener, it too hears only
/// of those.
class KP_API Selector : public Tool {
 public:
  ~Selector() override;

  /// Called for each launch, from any thread. The span has no id and no time yet.
  virtual bool admits(const Span& kernel) = 0;

  /// If true, the rest of the list is not even loaded.
  virtual bool ends_list() const { return false; }

  /// A second listener, which hears of each event after the tools that this selector chooses for.
  virtual Tool* closer() { return nullptr; }

  /// The entry after this one in the list, for banners. The core sets it before `start`.
  std::string next_entry;
};

}  // namespace kp
