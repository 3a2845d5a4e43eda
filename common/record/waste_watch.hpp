#pragma once

#include <optional>
#include <string>
#include <vector>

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
  Waste see_copy(const Copy& copy);

  /// Refines the key of a fence. `span_number` counts this thread's spans.
  void see_fence(SpanKey& key, std::uint32_t device, std::uint64_t span_number);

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
    SpanKey key;
    std::uint64_t span_number = 0;
    std::uint64_t back_ends = 0;  ///< A bit for each that has raised it, if it is global.
  };

  struct LastApplicationFence {
    std::uint32_t device = 0;
    std::uint64_t work_epoch = 0;
  };

  void see_kernel_beside_new_views(std::string_view label);
  bool is_idle(std::uint32_t device);

  LabelCache& labels_;
  WorkEpoch& work_;
  const Label* last_kernel_ = nullptr;
  std::vector<NewView> new_views_;
  LastFence last_fence_;
  std::optional<LastApplicationFence> last_application_fence_;
  std::string encoded_name_;
};

}  // namespace kp
