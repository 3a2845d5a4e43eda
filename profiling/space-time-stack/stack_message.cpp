#include "space-time-stack/time_trees.hpp"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "formats/format_error.hpp"

namespace kp {
namespace {

// Both ends are the same build, so a value is known by its place, and all have one field number.
class MessageWriter {
 public:
  explicit MessageWriter(std::string& message) : writer_(message) {}

  void value(double number) { writer_.add_double(1, number); }
  void value(const std::string& text) { writer_.add_string(1, text); }
  template <class Integer>
  void value(Integer number) {
    writer_.add_uint64(1, static_cast<std::uint64_t>(number));
  }

  template <class List, class Transfer>
  void list(const List& items, Transfer transfer) {
    value(items.size());
    for (const auto& item : items) transfer(item);
  }

 private:
  protozero::pbf_writer writer_;
};

class MessageReader {
 public:
  explicit MessageReader(const std::string& message) : reader_(message) {}

  void value(double& number) { number = next(protozero::pbf_wire_type::fixed64).get_double(); }
  void value(std::string& text) {
    text = next(protozero::pbf_wire_type::length_delimited).get_string();
  }
  template <class Integer>
  void value(Integer& number) {
    number = static_cast<Integer>(next(protozero::pbf_wire_type::varint).get_uint64());
  }

  template <class Item, class Transfer>
  void list(std::vector<Item>& items, Transfer transfer) {
    std::size_t count = 0;
    for (value(count); count > 0; --count) transfer(items.emplace_back());
  }

  template <class Key, class Value, class Transfer>
  void list(std::map<Key, Value>& items, Transfer transfer) {
    std::vector<std::pair<Key, Value>> entries;
    list(entries, transfer);
    items.insert(entries.begin(), entries.end());
  }

 private:
  protozero::pbf_reader& next(protozero::pbf_wire_type type) {
    if (!reader_.next() || reader_.wire_type() != type)
      throw FormatError("another rank's message is damaged");
    return reader_;
  }

  protozero::pbf_reader reader_;
};

template <class Message, class Trees>
void transfer_trees(Message message, Trees& trees) {
  const auto values = [&](auto&... each) { (message.value(each), ...); };
  values(trees.is_of_ranks, trees.bottom_up_levels, trees.process_kb.ranks, trees.process_kb.min,
         trees.process_kb.sum, trees.process_kb.max);
  for (auto* tree : {&trees.top_down, &trees.bottom_up}) {
    message.list(*tree, [&](auto& node) {
      auto& [calls, slowest, seconds, in_kokkos, outside_children, launches] = node.times;
      values(node.parent, node.kind, node.name, calls, slowest, seconds, in_kokkos,
             outside_children, launches);
    });
  }
  message.list(trees.memory, [&](auto& family) {
    values(family.first, family.second.rank, family.second.bytes);
    message.list(family.second.allocations, [&](auto& live) { values(live.first, live.second); });
  });
}

}  // namespace

std::string to_stack_message(const TimeTrees& trees) {
  std::string message;
  transfer_trees(MessageWriter(message), trees);
  return message;
}

TimeTrees from_stack_message(const std::string& message) {
  TimeTrees trees;
  transfer_trees(MessageReader(message), trees);
  return trees;
}

}  // namespace kp
