#include "record/labels.hpp"

namespace kp {

const Label& LabelTable::intern(std::string_view text) {
  std::string cut;
  if (text.size() > limits::label_bytes) {
    repairs_.note(Repair::label_too_long, text);
    text = cut.append(text.substr(0, limits::label_bytes)).append(limits::cut_label_suffix);
  }

  const std::lock_guard lock(mutex_);
  if (const auto known = label_by_text_.find(text); known != label_by_text_.end()) return **known;
  if (labels_.size() >= limits::labels || bytes_ + text.size() > limits::all_label_bytes) {
    repairs_.note(Repair::too_many_labels, text);
    return folded_;
  }
  // A cut label stands for many, so it gets no id under which a tool could cache a decision.
  const auto id = cut.empty() ? static_cast<std::uint32_t>(labels_.size()) : Span::no_label_id;
  const Label& label = labels_.emplace_back(Label{std::string(text), id});
  label_by_text_.insert(&label);
  bytes_ += text.size();
  return label;
}

const Label& LabelCache::find(std::string_view text) {
  if (const auto known = entries_.find(text); known != entries_.end()) return *known->second.label;
  const Label& label = table_.intern(text);
  if (label.id != Span::no_label_id && entries_.size() < limits::labels_known_to_a_thread) {
    entries_.emplace(label.text, Entry{&label, label.text.c_str()});
  }
  return label;
}

const Label& LabelCache::next_unexpected(const char* text) {
  // Each back end repeats a global fence's label. To expect that would spoil the next prediction.
  if (previous_->successor != nullptr && previous_ != &start_ &&
      std::strcmp(previous_->text, text) == 0)
    return *previous_->label;
  const auto known = entries_.find(text);
  if (known == entries_.end()) return find(text);
  previous_->successor = &known->second;
  previous_ = &known->second;
  return *previous_->label;
}

}  // namespace kp
