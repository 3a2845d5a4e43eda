#include "record/node_tree.hpp"

#include <algorithm>

namespace kp {
namespace {

/// In it or below it: a region that is still open has none of its own yet.
bool has_calls(const Node& node) {
  const Node* child = node.first_used_child;
  if (node.totals.calls > 0) return true;
  while (child != nullptr && !has_calls(*child)) child = child->next_used_sibling;
  return child != nullptr;
}

/// Null if there is none left.
Node* take_used_child(Node& parent) {
  Node* child = parent.first_used_child;
  if (child == nullptr) return nullptr;
  parent.first_used_child = child->next_used_sibling;
  child->is_used = false;
  return child;
}

void mark_unused_below(Node& node) {
  while (Node* child = take_used_child(node)) mark_unused_below(*child);
}

}  // namespace

NodeTree::NodeTree(Recorder& recorder)
    : recorder_(recorder), root_(&append(nullptr, {}, false)), previous_(root_) {}

Node& NodeTree::child(Node& parent, SpanKey key) {
  if (const auto known = child_by_edge_.find(Edge{&parent, key}); known != child_by_edge_.end()) {
    mark_used(**known);
    return **known;
  }
  if (Node* stand_in = stand_in_for(parent, key)) {
    recorder_.repairs.note(Repair::too_many_paths, key.label->text);
    return *stand_in;
  }
  if (const std::uint32_t id = key.label->id; id != Span::no_label_id) {
    if (id >= has_node_by_label_id_.size()) has_node_by_label_id_.resize(std::size_t{id} + 1);
    has_node_by_label_id_[id] = true;
  }
  ++recorder_.call_paths;
  Node& node = append(&parent, key, false);
  mark_used(node);
  child_by_edge_.insert(&node);
  return node;
}

Node& NodeTree::next_sibling(Node& node, SpanMarks marks) {
  const SpanTraits traits = node.key.traits;
  return next(*node.parent,
              {node.key.label, {traits.kind, traits.selectors_passed, marks.waste, marks.part}});
}

/// Null if there is room for the node itself.
Node* NodeTree::stand_in_for(Node& parent, SpanKey key) {
  const Label* folded = &recorder_.labels.folded();
  const std::size_t paths = recorder_.call_paths;
  if (paths < limits::call_paths) return nullptr;
  const bool is_known =
      key.label->id < has_node_by_label_id_.size() && has_node_by_label_id_[key.label->id];
  if (!is_known && key.label != folded) return &child(parent, {folded, key.traits});
  if (paths < limits::call_paths + limits::reserve_call_paths) return nullptr;

  const SpanKey top_key{folded, {Kind::region, UINT8_MAX}};
  if (&parent == root_ && key == top_key) return nullptr;
  Node& top = child(*root_, top_key);
  return &parent == &top ? nullptr : &child(top, key);
}

void NodeTree::mark_used(Node& node) {
  if (node.is_used || node.is_unconfirmed || node.parent == nullptr) return;
  node.is_used = true;
  node.next_used_sibling = node.parent->first_used_child;
  node.parent->first_used_child = &node;
  mark_used(*node.parent);
}

void NodeTree::add_to_metric(Node& node, MetricKey key, double amount) {
  for (MetricTotal* total = node.metrics; total != nullptr; total = total->next_of_node) {
    if (total->key.number != key.number) continue;
    total->amount =
        key.merge == Merge::sum ? total->amount + amount : std::max<double>(total->amount, amount);
    return;
  }
  node.metrics =
      &metrics_.emplace_back(MetricTotal{&node, key, amount, newest_metric_, node.metrics});
  newest_metric_ = node.metrics;
}

void NodeTree::move_children(Node& from, Node& to) {
  while (Node* source = take_used_child(from)) {
    if (!has_calls(*source)) {
      mark_unused_below(*source);
      continue;
    }
    Node& target = child(to, source->key);
    target.totals.add(source->totals);
    source->totals = {};
    target.durations.take_from(source->durations);
    move_children(*source, target);
  }
}

Node& NodeTree::append(Node* parent, const SpanKey& key, bool is_unconfirmed) {
  if (size_ == blocks_.size() * nodes_in_block) blocks_.emplace_back();
  Node& node = blocks_.back()[size_ % nodes_in_block];
  node.parent = parent;
  node.key = key;
  node.older = newest_;
  node.number = static_cast<std::uint32_t>(size_);
  node.label_text = key.label != nullptr ? key.label->text.c_str() : nullptr;
  node.successors.fill(&node);
  node.is_unconfirmed = is_unconfirmed;
  node.keeps_durations = detailed_ && has_durations(key.traits);
  newest_ = &node;
  size_ += 1;
  return node;
}

}  // namespace kp
