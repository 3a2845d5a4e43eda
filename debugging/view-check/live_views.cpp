#include "view-check/live_views.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/text/strings.hpp"
#include "kp/output.hpp"
#include "view-check/type_guess.hpp"

namespace kp::view_check {
namespace {

constexpr std::string_view host_space = "Host";

/// Returns whether `work` could reach the memory.
template <class Work>
bool try_in_space(std::string_view space, Work work) {
  try {
    work();
    return true;
  } catch (const std::runtime_error& error) {
    warn("view-check cannot check a View in " + std::string(space) + ": " + error.what());
    return false;
  }
}

}  // namespace

Memory* LiveViews::memory_of(std::string_view space) {
  if (space == host_space) return host_.get();
  if (space != "Cuda" && space != "CudaUVM" && space != "CudaHostPinned") {
    warn("view-check cannot check the Views in " + std::string(space) +
         ": it reads only host and CUDA memory");
    return nullptr;
  }
  try {
    if (!std::exchange(has_tried_cuda_, true)) cuda_ = cuda_memory();
  } catch (const std::runtime_error& error) {
    warn(std::string("view-check cannot check the Views in CUDA's spaces: ") + error.what());
  }
  return cuda_.get();
}

void LiveViews::add(const MemoryEvent& allocation, std::string stack) {
  if (const auto old = numbers_.find(allocation.pointer); old != numbers_.end())
    forget(old->second);  // Its release was never reported.
  const auto address = reinterpret_cast<std::uintptr_t>(allocation.pointer);
  Memory* memory = memory_of(allocation.space);
  if (memory == nullptr || allocation.bytes < 8 || address % 8 != 0) return;
  try_in_space(allocation.space, [&] {
    Block block(*memory, address, allocation.bytes);
    if (poisons_) {
      block.poison_new(tag_of_label(allocation.label));
      poison_sources_.add(tag_of_label(allocation.label), allocation.label);
    }
    views_.emplace(++count_added_,
                   View{std::move(block), allocation.pointer, std::string(allocation.label),
                        std::string(allocation.space), std::move(stack), allocation.when.thread});
    numbers_[allocation.pointer] = count_added_;
    unlocated_.push_back(count_added_);
  });
}

std::vector<Finding> LiveViews::remove(const MemoryEvent& release, bool wants_check) {
  std::vector<Finding> findings;
  const auto number = numbers_.find(release.pointer);
  if (number == numbers_.end()) return findings;
  View& view = views_.at(number->second);
  try_in_space(view.space, [&] {
    locate(view, true);
    view.block.wait();  // Kokkos reports a release before it waits for the kernels that still run.
    if (wants_check && !view.holds_integers) check(view, findings);
    if (!poisons_) return;
    const PoisonTag tag = tag_of_label(view.label) | freed_bit;
    view.block.poison_freed(tag);
    poison_sources_.add(tag, view.label);
  });
  forget(number->second);
  return findings;
}

void LiveViews::forget(std::uint64_t number) {
  numbers_.erase(views_.at(number).pointer);
  views_.erase(number);
  const auto place = std::lower_bound(unlocated_.begin(), unlocated_.end(), number);
  if (place != unlocated_.end() && *place == number) unlocated_.erase(place);
}

bool LiveViews::locate(View& view, bool has_any_header_by_now) {
  if (view.block.is_located()) return true;
  if (!view.block.locate_values(has_any_header_by_now)) return false;
  if (const PoisonTag tag = view.block.inherited_poison(); tag != 0)
    poison_sources_.note_reuse(tag, view.label);
  return true;
}

void LiveViews::locate_new(std::uint32_t thread) {
  for (const std::uint64_t number : std::exchange(unlocated_, {})) {
    View& view = views_.at(number);
    const bool is_reached = try_in_space(view.space, [&] {
      if (!locate(view, view.thread == thread)) unlocated_.push_back(number);
    });
    if (!is_reached) forget(number);
  }
}

std::vector<Finding> LiveViews::check_all() {
  std::vector<Finding> findings;
  for (auto next = views_.begin(); next != views_.end();) {
    const std::uint64_t number = next->first;
    View& view = (next++)->second;
    if (view.holds_integers) continue;
    const bool is_reached = try_in_space(view.space, [&] {
      if (!locate(view, false)) return;
      view.block.wait();
      check(view, findings);
    });
    if (!is_reached) forget(number);
  }
  return findings;
}

void LiveViews::forget_gpu_views() {
  for (auto next = views_.begin(); next != views_.end();) {
    const auto view = next++;
    if (view->second.space != host_space) forget(view->first);
  }
}

// The type is looked up only for a View that holds a suspect, since that starts a program.
void LiveViews::check(View& view, std::vector<Finding>& findings) {
  Suspects suspects;
  suspects.counts_gpu_nans = cuda_ != nullptr;
  view.block.read_values([&](const Words& words) { suspects.add(words); });
  if (suspects.is_empty()) {
    view.counts = {};
    return;
  }

  ValueType type = stacks_.value_type(view.stack);
  view.holds_integers = type == ValueType::integers;
  const bool is_guessed = type == ValueType::unknown || type == ValueType::structs;
  if (is_guessed) {
    TypeGuess guess;
    view.block.read_values([&](const Words& words) { guess.add(words); });
    type = guess.type_for(suspects);
  }
  if (type != ValueType::doubles && type != ValueType::floats) return;

  const Tallies& tallies = type == ValueType::doubles ? suspects.doubles : suspects.floats;
  for (std::size_t fault = 0; fault < fault_count; ++fault) {
    if (tallies[fault].count <= std::exchange(view.counts[fault], tallies[fault].count)) continue;
    findings.push_back({static_cast<Fault>(fault), tallies[fault], view.label, view.space,
                        view.block.value_bytes(), view.stack, type, is_guessed});
  }
}

}  // namespace kp::view_check
