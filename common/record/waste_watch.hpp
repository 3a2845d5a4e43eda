#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kokkos/back_ends.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "record/node_tree.hpp"

namespace kp {

/// Sees in one thread's order of events what no single event shows: which copies and fences may be
/// waste, which reduction a fence waits for, and which fence events are parts of one fence.
class WasteWatch {
 public:
  WasteWatch(LabelCache& labels, WorkEpoch& work) : labels_(labels), work_(work) {}

  /// `is_helper` if Kokkos launched it to do the work of the copy or kernel around it.
  void see_kernel(const Label& label, bool is_helper) {
    work_.note_work();
    last_kernel_ = &label;
    if (KP_UNLIKELY(!new_views_.empty() && !is_helper)) see_kernel_beside_new_views(label.text);
  }

  void see_memory(const MemoryEvent& event, const Label* label);

  Waste see_copy(const Copy& copy) {
    work_.note_work();
    if (KP_UNLIKELY(copy.bytes == 0)) return Waste::empty_copy;
    if (KP_UNLIKELY(copy.to.pointer == copy.from.pointer && copy.to.pointer != nullptr))
      return Waste::copy_onto_itself;
    return KP_LIKELY(new_views_.empty()) ? Waste::none : see_copy_beside_new_views(copy);
  }

  /// `span_number` counts this thread's spans.
  SpanMarks see_fence(const Label& label, std::uint32_t device, std::uint64_t span_number) {
    const std::uint64_t back_end =
        is_global_fence(device) ? std::uint64_t{1} << (device_type(device) % 64) : 0;
    if (KP_UNLIKELY(last_fence_.is_continued_by(label, back_end, span_number))) {
      last_fence_.span_number = span_number;
      last_fence_.back_ends |= back_end;
      return {last_fence_.waste, SpanPart::continuation};
    }
    const bool is_waste = label.origin_as_fence() == FenceOrigin::application && is_idle(device);
    last_fence_ = {&label, is_waste ? Waste::idle_fence : Waste::none, span_number, back_end};
    return {last_fence_.waste};
  }

  /// The label for a fence's node. That of a reduction also names the kernel before it.
  const Label* name_of_fence(const Label& label);

 private:
  /// A View that no kernel can have used yet.
  struct NewView {
    const Label* label = nullptr;
    std::uintptr_t header = 0;
    std::uint64_t bytes = 0;
    bool is_initialized = false;

    bool starts_at(const CopySide& side) const;
  };

  struct LastFence {
    const Label* label = nullptr;
    Waste waste = Waste::none;
    std::uint64_t span_number = 0;
    std::uint64_t back_ends = 0;  ///< A bit for each that has raised it, if it is global.

    /// Each back end raises a global fence in turn. One that comes round again starts the next.
    bool is_continued_by(const Label& next, std::uint64_t back_end, std::uint64_t number) const {
      return label == &next && span_number + 1 == number && back_end != 0 && back_ends != 0 &&
             (back_ends & back_end) == 0;
    }
  };

  struct LastApplicationFence {
    std::uint32_t device = 0;
    std::uint64_t work_epoch = 0;
  };

  void see_kernel_beside_new_views(std::string_view label);
  Waste see_copy_beside_new_views(const Copy& copy);

  bool is_idle(std::uint32_t device) {
    const std::uint64_t epoch = work_.at_fence();
    const auto& last = last_application_fence_;
    if (last && last->work_epoch == epoch &&
        (is_global_fence(last->device) || last->device == device))
      return true;
    last_application_fence_ = {device, epoch};
    return false;
  }

  LabelCache& labels_;
  WorkEpoch& work_;
  const Label* last_kernel_ = nullptr;
  std::vector<NewView> new_views_;
  LastFence last_fence_;
  std::optional<LastApplicationFence> last_application_fence_;
  std::string encoded_name_;
};

}  // namespace kp
