#include "record/waste_watch.hpp"

#include <algorithm>

#include "kokkos/back_ends.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace {

template <class Items, class Predicate>
void erase_where(Items& items, Predicate predicate) {
  items.erase(std::remove_if(items.begin(), items.end(), predicate), items.end());
}

}  // namespace

/// An allocation's event has the address of Kokkos's header, and a copy's that of the data.
bool WasteWatch::NewView::starts_at(const CopySide& side) const {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(side.pointer) - header;
  return (offset == 0 || offset == 128 || offset == 256) && side.label == label->text;
}

void WasteWatch::see_memory(const MemoryEvent& event, const Label* label) {
  constexpr std::size_t most_new_views = 16;
  const auto header = reinterpret_cast<std::uintptr_t>(event.pointer);
  // Kokkos initializes a View before it allocates the next.
  erase_where(new_views_, [&](const NewView& view) {
    return view.header == header || (!event.is_free && !view.is_initialized);
  });
  if (event.is_free) return;
  if (new_views_.size() == most_new_views) new_views_.erase(new_views_.begin());
  NewView& view = new_views_.emplace_back();  // Copying a whole one from the stack would stall.
  view.label = label;
  view.header = header;
  view.bytes = event.bytes;
}

void WasteWatch::see_kernel_beside_new_views(std::string_view label) {
  if (const auto kernel = ViewKernel::parse(label)) {
    NewView& newest = new_views_.back();
    if (!kernel->destroys && kernel->view == newest.label->text) newest.is_initialized = true;
  } else {
    new_views_.clear();
  }
}

[[gnu::hot]] Waste WasteWatch::see_copy(const Copy& copy) {
  work_.note_work();
  if (copy.bytes == 0) return Waste::empty_copy;
  if (copy.to.pointer == copy.from.pointer && copy.to.pointer != nullptr)
    return Waste::copy_onto_itself;
  // Allowing for the rounding of an allocation's size would hide a last entry that stays zero.
  const bool overwrites =
      std::any_of(new_views_.begin(), new_views_.end(), [&](const NewView& view) {
        return view.is_initialized && view.starts_at(copy.to) && copy.bytes == view.bytes;
      });
  erase_where(new_views_, [&](const NewView& view) {
    return view.label->text == copy.from.label || view.label->text == copy.to.label;
  });
  return overwrites ? Waste::overwrites_new_view : Waste::none;
}

[[gnu::hot]] void WasteWatch::see_fence(SpanKey& key, std::uint32_t device,
                                        std::uint64_t span_number) {
  const Label& label = *key.label;
  const std::uint64_t back_end =
      is_global_fence(device) ? std::uint64_t{1} << (device_type(device) % 64) : 0;
  // Each back end raises a global fence in turn. One that comes round again starts the next fence.
  const bool continues = back_end != 0 && last_fence_.back_ends != 0 &&
                         (last_fence_.back_ends & back_end) == 0 && last_fence_.label == &label &&
                         last_fence_.span_number + 1 == span_number;
  if (continues) {
    last_fence_.span_number = span_number;
    last_fence_.back_ends |= back_end;
    key = last_fence_.key;
    key.traits.part = SpanPart::continuation;
    return;
  }

  const FenceOrigin origin = label.origin_as_fence();
  if (origin == FenceOrigin::application && is_idle(device)) key.traits.waste = Waste::idle_fence;
  if (origin == FenceOrigin::reduction && last_kernel_ != nullptr) {
    FenceName{label.text, name_or_unnamed(last_kernel_->text)}.encode(encoded_name_);
    key.label = &labels_.find(encoded_name_);
  }
  last_fence_ = {&label, key, span_number, back_end};
}

bool WasteWatch::is_idle(std::uint32_t device) {
  const std::uint64_t epoch = work_.at_fence();
  const auto& last = last_application_fence_;
  if (last && last->work_epoch == epoch &&
      (is_global_fence(last->device) || last->device == device))
    return true;
  last_application_fence_ = {device, epoch};
  return false;
}

}  // namespace kp
