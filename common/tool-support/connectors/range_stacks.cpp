#include "tool-support/connectors/range_stacks.hpp"

#include <algorithm>
#include <system_error>

namespace kp {

RangeStacks::RangeStacks(Vendor& vendor, Rules rules) : vendor_(vendor), rules_(rules) {
  if (const int error = pthread_key_create(&thread_key_, release)) {
    throw std::system_error(error, std::generic_category(), "pthread_key_create");
  }
}

bool RangeStacks::open(Key key, std::string name) {
  Stack& stack = own_stack();
  const std::lock_guard lock(stack.mutex);
  pop_ended(stack);
  Range range{key, std::move(name)};
  const std::size_t room = rules_.max_depth - (range.is_operation() ? 0 : 1);
  if (stack.ranges.size() >= room) pop_thrown(stack);
  if (stack.ranges.size() >= room) return false;
  push(stack, std::move(range));
  return true;
}

void RangeStacks::close(Key key) {
  if (close_own(key)) return;
  const std::lock_guard all(stacks_mutex_);
  for (Stack& stack : stacks_) {
    const std::lock_guard lock(stack.mutex);
    if (Range* range = stack.find(key)) range->has_ended = true;
  }
}

bool RangeStacks::close_own(Key key) {
  Stack& stack = own_stack();
  const std::lock_guard lock(stack.mutex);
  pop_ended(stack);
  const Range* ending = stack.find(key);
  if (ending == nullptr) return false;

  const auto depth = static_cast<std::size_t>(ending - stack.ranges.data());
  std::vector<Range> interrupted;
  while (stack.ranges.size() > depth + 1) {
    Range above = pop(stack);
    if (!above.is_operation() && !above.has_ended) interrupted.push_back(std::move(above));
  }
  pop(stack);
  pop_ended(stack);
  for (auto range = interrupted.rbegin(); range != interrupted.rend(); ++range) {
    push(stack, std::move(*range));
  }
  return true;
}

std::optional<std::string> RangeStacks::innermost() {
  Stack& stack = own_stack();
  const std::lock_guard lock(stack.mutex);
  pop_ended(stack);
  if (stack.ranges.empty()) return std::nullopt;
  return stack.ranges.back().name;
}

void RangeStacks::close_all() { pop_all(own_stack()); }

RangeStacks::Range* RangeStacks::Stack::find(Key key) {
  const auto found = std::find_if(ranges.rbegin(), ranges.rend(), [&](const Range& range) {
    return range.key.id == key.id && range.key.type == key.type && !range.has_ended;
  });
  return found == ranges.rend() ? nullptr : &*found;
}

RangeStacks::Stack& RangeStacks::own_stack() {
  if (void* known = pthread_getspecific(thread_key_)) return *static_cast<Stack*>(known);
  const std::lock_guard all(stacks_mutex_);
  Stack& stack = stacks_.emplace_back(*this);
  stack.place_in_owner = std::prev(stacks_.end());
  pthread_setspecific(thread_key_, &stack);
  return stack;
}

void RangeStacks::release(void* stack) {
  auto* ended = static_cast<Stack*>(stack);
  RangeStacks& owner = ended->owner;
  try {
    if (owner.rules_.pops_at_thread_exit) owner.pop_all(*ended);
    const std::lock_guard all(owner.stacks_mutex_);
    owner.stacks_.erase(ended->place_in_owner);
  } catch (const std::exception&) {
    // The stack stays in the list, which is better than ending the application.
  }
}

void RangeStacks::push(Stack& stack, Range range) {
  vendor_.push(stack.ranges.emplace_back(std::move(range)).name.c_str());
}

RangeStacks::Range RangeStacks::pop(Stack& stack) {
  Range range = std::move(stack.ranges.back());
  stack.ranges.pop_back();
  vendor_.pop(range.name.c_str());
  return range;
}

void RangeStacks::pop_ended(Stack& stack) {
  while (!stack.ranges.empty() && stack.ranges.back().has_ended) pop(stack);
}

/// Kernels that threw outside any region pile up, and would leave no room for the rest of the run.
void RangeStacks::pop_thrown(Stack& stack) {
  constexpr std::ptrdiff_t most_that_nest = 2;  // A kernel in a copy, or in another kernel.
  std::ptrdiff_t count = std::find_if(stack.ranges.rbegin(), stack.ranges.rend(),
                                      [](const Range& range) { return !range.is_operation(); }) -
                         stack.ranges.rbegin();
  if (count <= most_that_nest) return;
  for (; count > 0; --count) pop(stack);
}

void RangeStacks::pop_all(Stack& stack) {
  const std::lock_guard lock(stack.mutex);
  while (!stack.ranges.empty()) pop(stack);
}

}  // namespace kp
