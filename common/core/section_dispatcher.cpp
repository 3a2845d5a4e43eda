#include "core/section_dispatcher.hpp"

#include <algorithm>

#include "kokkos/names.hpp"

namespace kp {

using Action = SectionEvent::Action;

std::uint32_t SectionDispatcher::create(std::uint32_t thread, const char* label) {
  const std::lock_guard lock(mutex_);
  const std::uint32_t id = next_id_++;
  if (life_cycle_.is_running())
    tell(thread, Action::create, id, sections_[id] = {label, false, {}});
  return id;
}

void SectionDispatcher::take(std::uint32_t thread, Action action, std::uint32_t id) {
  const std::lock_guard lock(mutex_);
  if (!life_cycle_.is_running()) return;
  const auto entry = sections_.find(id);
  if (entry == sections_.end()) return recorder_.repairs.note(Repair::unbalanced_section);
  Section& section = entry->second;

  if (action == Action::destroy) {
    stop_out_of_turn(id, section);
    tell(thread, action, id, section);
    sections_.erase(entry);
  } else if (section.is_running == (action == Action::start)) {
    recorder_.repairs.note(Repair::unbalanced_section, name_or_unnamed(section.label));
  } else {
    tell(thread, action, id, section);
  }
}

Annotations::Image SectionDispatcher::annotations_so_far() {
  const std::lock_guard lock(mutex_);
  Annotations::Image image = recorder_.annotations.image();
  for (const auto& [id, section] : sections_) {
    if (!section.is_running || !recorder_.detailed) continue;
    image.sections[recorder_.annotations.name_for(section.label)].add_call(
        static_cast<double>(ticks_between(section.start.ns, clock_.now_ns())) * 1e-9);
  }
  return image;
}

void SectionDispatcher::stop_all() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, section] : sections_) stop_out_of_turn(id, section);
}

void SectionDispatcher::stop_out_of_turn(std::uint32_t id, Section& section) {
  if (!section.is_running) return;
  recorder_.repairs.note(Repair::unbalanced_section, name_or_unnamed(section.label));
  tell(section.start.thread, Action::stop, id, section);
}

void SectionDispatcher::tell(std::uint32_t thread, Action action, std::uint32_t id,
                             Section& section) {
  // The clock of this core may be a little behind that of the core on which the section started.
  const Moment now{std::max(clock_.now_ns(), section.start.ns), thread};
  section.is_running = action == Action::start;
  if (section.is_running) section.start = now;
  const SectionEvent event{action, id, section.label, now, section.start.ns};
  if (recorder_.detailed) recorder_.annotations.add(event);
  chain_.call_all([&](Tool& tool) { tool.section(event); });
}

}  // namespace kp
