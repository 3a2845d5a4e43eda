#include "record/node_tree.hpp"

namespace kp {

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
  if (!has_room_for(parent, key)) {
    recorder_.repairs.note(Repair::too_many_paths, key.label->text);
    return child(parent, {&recorder_.labels.folded(), key.traits});
  }
  ++recorder_.call_paths;
  Node& node = append(&parent, key, false);
  node.next_sibling = parent.first_child;
  parent.first_child = &node;
  child_by_edge_.emplace(edge, &node);
  return node;
}

bool NodeTree::has_room_for(const Node& parent, const SpanKey& key) const {
  const Label* folded = &recorder_.labels.folded();
  const std::size_t reserve = parent.key.label == folded ? limits::call_paths_in_folded : 0;
  return key.label == folded || recorder_.call_paths < limits::call_paths + reserve;
}

Node& NodeTree::provisional_child(Node& parent) {
  if (parent.provisional == nullptr) parent.provisional = &append(&parent, parent.key, true);
  return *parent.provisional;
}

void NodeTree::move_children(Node& from, Node& to) {
  for (Node* source = from.first_child; source != nullptr; source = source->next_sibling) {
    if (source->totals.calls == 0 && source->first_child == nullptr) continue;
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
