#include "record/waste_watch.hpp"

#include <algorithm>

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

[[gnu::hot]] void WasteWatch::see_memory(const MemoryEvent& event, const Label* label) {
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

Waste WasteWatch::see_copy_beside_new_views(const Copy& copy) {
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

const Label* WasteWatch::name_of_fence(const Label& label) {
  if (label.origin_as_fence() != FenceOrigin::reduction || last_kernel_ == nullptr) return &label;
  FenceName{label.text, name_or_unnamed(last_kernel_->text)}.encode(encoded_name_);
  return &labels_.find(encoded_name_);
}

}  // namespace kp
