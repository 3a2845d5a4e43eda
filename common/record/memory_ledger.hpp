#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kp/events.hpp"
#include "record/hash_map.hpp"
#include "record/memory_timeline.hpp"
#include "record/node_tree.hpp"

namespace kp {

/// Knows what is allocated in each memory space, and what was at each peak, in constant time per
/// event. The caller serializes all calls.
class MemoryLedger {
 public:
  struct Block {
    const Label* label = nullptr;  ///< Null, like `made_in`, if no tool records memory.
    const Node* made_in = nullptr;
    const void* pointer = nullptr;
    std::uint64_t bytes = 0;
    std::uint64_t serial = 0;  ///< Counts allocations from 1.
  };

  struct Peak {
    std::string name;
    std::uint64_t bytes = 0;
    std::vector<Block> blocks;
  };

  /// The allocations of one label, in any space.
  struct ViewCount {
    const Label* label = nullptr;
    std::uint64_t allocations = 0;
    std::uint64_t bytes = 0;
    std::uint64_t live = 0;
    std::uint64_t most_live = 0;
  };

  struct SpaceImage {
    Peak peak;
    Ticks peak_when = 0;
    const Node* peak_in = nullptr;
    std::vector<Block> live;
    std::vector<MemoryTimeline::Point> timeline;
  };

  /// Spaces and families are in order of name. Only a detailed ledger has spaces and Views.
  struct Image {
    std::vector<Peak> families;
    std::vector<SpaceImage> spaces;
    std::vector<ViewCount> views;
  };

  /// With a clock, it keeps the details.
  explicit MemoryLedger(Repairs& repairs, const Clock* clock = nullptr)
      : repairs_(repairs), clock_(clock) {}

  /// Both fill in the totals and `matched` of `event`. A free is matched by space and pointer,
  /// since its label can differ. `when` is 0 for now.
  void allocate(MemoryEvent& event, const Label* label, const Node* made_in, Ticks when = 0);
  void free(MemoryEvent& event, Ticks when = 0);

  Image image() const;

 private:
  /// The blocks at its peak are the live ones up to `peak_serial`, and `freed_since_peak`.
  struct Account {
    std::uint64_t live_bytes = 0;
    std::uint64_t peak_bytes = 0;
    std::uint64_t peak_serial = 0;
    std::vector<Block> freed_since_peak;

    void add(const Block& block);
    /// Without `keeps_blocks`, only the totals stay right.
    void remove(const Block& block, bool keeps_blocks);
  };

  struct Space {
    Account own;
    Account* family = nullptr;
    MapByAddress<void, Block> live;
    Ticks peak_when = 0;
    const Node* peak_in = nullptr;
    MemoryTimeline timeline;

    /// Appends the live blocks that were also live at the peak of `account`.
    void add_live_at_peak(const Account& account, Peak& peak) const;
  };

  Space& space_named(std::string_view name);
  void switch_to_space(std::string_view name);
  void add(Space& space, const Block& block, Ticks when);
  void remove(Space& space, const Block& block, Ticks when);

  Repairs& repairs_;
  const Clock* clock_;
  MapByAddress<Label, ViewCount> views_;
  std::map<std::string, Space, std::less<>> spaces_;
  std::map<std::string, Account> families_;
  std::pair<const std::string, Space>* last_space_ = nullptr;
  std::uint64_t allocations_ = 0;
};

}  // namespace kp
