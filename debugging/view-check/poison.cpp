#include "view-check/poison.hpp"

#include "base/text/escape.hpp"

namespace kp::view_check {

PoisonTag tag_of_label(std::string_view label) {
  std::uint32_t hash = 0x811c9dc5;  // FNV-1a
  for (const char byte : label) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x01000193;
  return 1 + hash % (freed_bit - 1);
}

void PoisonSources::Labels::add(std::string_view label) {
  if (first_few.size() < 3) first_few.emplace(label);
  if (first_few.count(std::string(label)) == 0) has_more = true;
}

std::string PoisonSources::Labels::text() const {
  std::string all;
  for (const std::string& label : first_few)
    all += (all.empty() ? "View \"" : " or \"") + printable(label) + '"';
  return has_more ? all + " or another" : all;
}

void PoisonSources::add(PoisonTag tag, std::string_view label) { poisoned_[tag].add(label); }

void PoisonSources::note_reuse(PoisonTag freed, std::string_view new_label) {
  reusing_[freed].add(new_label);
}

std::string PoisonSources::describe(PoisonTag tag) const {
  const auto source = poisoned_.find(tag);
  std::string text = (tag & freed_bit) != 0 ? "freed memory" : "uninitialized memory";
  if (source != poisoned_.end()) text += " of " + source->second.text();
  if (const auto reuse = reusing_.find(tag); reuse != reusing_.end()) {
    text += ", or else from the uninitialized end of " + reuse->second.text() +
            ", which was given that memory";
  }
  return text;
}

}  // namespace kp::view_check
