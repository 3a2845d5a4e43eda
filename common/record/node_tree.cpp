#include "record/node_tree.hpp"

namespace kp {
namespace {

/// In it or below it: a region that is still open has none of its own yet.
bool has_calls(const Node& node) {
  const Node* child = node.first_child;
  if (node.totals.calls > 0) return true;
  while (child != nullptr && !has_calls(*child)) child = child->next_sibling;
  return child != nullptr;
}

}  // namespace

std::size_t NodeTree::EdgeHash::operator()(const Edge& edge) const noexcept {
  const std::hash<const void*> hash;
  return hash(edge.first) * 31 + hash(edge.second.label);
}

NodeTree::NodeTree(Recorder& recorder)
    : recorder_(recorder), root_(&append(nullptr, {}, false)), previous_(root_) {}

Node& NodeTree::child(Node& parent, SpanKey key) {
  const Edge edge{&parent, key};
  if (const auto known = child_by_edge_.find(edge); known != child_by_edge_.end()) {
    return *known->second;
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
  node.next_sibling = parent.first_child;
  parent.first_child = &node;
  child_by_edge_.emplace(edge, &node);
  return node;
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

Node& NodeTree::provisional_child(Node& parent) {
  if (parent.provisional == nullptr) parent.provisional = &append(&parent, {}, true);
  return *parent.provisional;
}

void NodeTree::move_children(Node& from, Node& to) {
  for (Node* source = from.first_child; source != nullptr; source = source->next_sibling) {
    if (!has_calls(*source)) continue;
    Node& target = child(to, source->key);
    target.totals.add(source->totals);
    source->totals = {};
    target.durations.take_from(source->durations);
    move_children(*source, target);
  }
}

Node& NodeTree::append(Node* parent, const SpanKey& key, bool is_provisional) {
  Node& node = nodes_.emplace_back();
  node.parent = parent;
  node.key = key;
  node.older = newest_;
  node.is_provisional = is_provisional;
  newest_ = &node;
  return node;
}

}  // namespace kp
