#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "kp/events.hpp"
#include "view-check/block.hpp"
#include "view-check/call_stacks.hpp"

namespace kp::view_check {

/// More values with one fault in one View than its last check found.
struct Finding {
  Fault fault = Fault::nan;
  Tally tally;  ///< Of all that the View holds now.
  std::string label;
  std::string space;
  std::uint64_t bytes = 0;
  std::string allocation_stack;
  ValueType type = ValueType::unknown;  ///< `doubles` or `floats`.
  bool is_type_guessed = false;
};

/// The Views that are being checked. One thread at a time may use it. A View whose memory cannot be
/// reached is dropped, with one message for each space and cause.
class LiveViews {
 public:
  LiveViews(CallStacks& stacks, bool poisons) : stacks_(stacks), poisons_(poisons) {}

  /// Inside the allocation's callback.
  void add(const MemoryEvent& allocation, std::string stack);
  /// Inside the release's callback. Returns what a last check finds, if one is wanted.
  std::vector<Finding> remove(const MemoryEvent& release, bool wants_check);

  /// Call this before each kernel or copy, which may write to the Views that are new.
  void locate_new(std::uint32_t thread);

  /// In the order in which the Views were allocated.
  std::vector<Finding> check_all();
  /// While the process exits, CUDA's driver may have shut down.
  void forget_gpu_views();

  const PoisonSources& poison_sources() const { return poison_sources_; }
  std::uint64_t count_added() const { return count_added_; }

 private:
  struct View {
    Block block;
    const void* pointer = nullptr;
    std::string label;
    std::string space;
    std::string stack;
    std::uint32_t thread = 0;
    std::array<std::uint64_t, fault_count> counts{};  ///< At the last check, by `Fault`.
    bool holds_integers = false;
  };

  Memory* memory_of(std::string_view space);
  bool locate(View& view, bool has_any_header_by_now);
  void check(View& view, std::vector<Finding>& findings);
  void forget(std::uint64_t number);

  CallStacks& stacks_;
  bool poisons_;
  std::unique_ptr<Memory> host_ = host_memory();
  std::unique_ptr<Memory> cuda_;
  bool has_tried_cuda_ = false;
  PoisonSources poison_sources_;
  std::uint64_t count_added_ = 0;
  std::map<std::uint64_t, View> views_;  ///< By their number, which counts the allocations.
  std::unordered_map<const void*, std::uint64_t> numbers_;
  std::vector<std::uint64_t> unlocated_;
};

}  // namespace kp::view_check
