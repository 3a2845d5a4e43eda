#include "record/annotations.hpp"

#include "kokkos/names.hpp"
#include "record/clock.hpp"

namespace kp {

std::string Annotations::name_for(std::string_view label) {
  return labels_.intern(name_or_unnamed(label)).text;
}

void Annotations::add_metadata(std::string_view key, std::string_view value) {
  const std::lock_guard lock(mutex_);
  image_.metadata[name_for(key)] = value.substr(0, limits::label_bytes);
}

void Annotations::add(const SectionEvent& event) {
  if (event.action != SectionEvent::Action::stop) return;
  const std::lock_guard lock(mutex_);
  image_.sections[name_for(event.label)] +=
      Timing::of_call(static_cast<double>(ticks_between(event.start_ns, event.when.ns)) * 1e-9);
}

void Annotations::add(const DualViewEvent& event) {
  const std::lock_guard lock(mutex_);
  DualViewUse& use = image_.dual_views[name_for(event.label)];
  std::uint64_t& syncs = event.on_device ? use.syncs_to_device : use.syncs_to_host;
  ++(event.is_sync ? syncs : use.modifications);
}

Annotations::Image Annotations::image() const {
  const std::lock_guard lock(mutex_);
  return image_;
}

}  // namespace kp
