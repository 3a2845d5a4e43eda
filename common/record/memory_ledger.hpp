#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "kp/events.hpp"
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

  explicit MemoryLedger(Repairs& repairs) : repairs_(repairs) {}

  /// Both fill in the totals and `matched` of `event`. A free is matched by space and pointer,
  /// since its label can differ.
  void allocate(MemoryEvent& event, const Label* label, const Node* made_in);
  void free(MemoryEvent& event);

  /// By `space_family`, in order of name.
  std::vector<Peak> family_peaks() const;

 private:
  /// The blocks at its peak are the live ones up to `peak_serial`, and `freed_since_peak`.
  struct Account {
    std::uint64_t live_bytes = 0;
    std::uint64_t peak_bytes = 0;
    std::uint64_t peak_serial = 0;
    std::vector<Block> freed_since_peak;

    void add(const Block& block);
    void remove(const Block& block);
  };

  struct Space {
    Account own;
    Account* family = nullptr;
    std::unordered_map<const void*, Block> live;

    void remove(const Block& block);
  };

  Space& space_named(std::string_view name);

  Repairs& repairs_;
  std::map<std::string, Space, std::less<>> spaces_;
  std::map<std::string, Account> families_;
  std::uint64_t allocations_ = 0;
};

}  // namespace kp
