#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "kp/events.hpp"

namespace kp {

/// A vendor's pop ends whatever range is innermost on the calling thread, but spans may overlap,
/// never end, or end on another thread. This class mirrors each thread's stack, so that each push
/// gets at most one pop, on its own thread, while it is the innermost of kp's ranges.
///
/// - When a range ends below others, those are popped first. Regions and sections among them are
///   pushed again. Kernels and copies have most likely thrown, and stay closed.
/// - A range that ends on another thread is popped by its own thread, once it is the innermost.
///
/// Threads use this object as they exit, so it must never be destroyed.
class RangeStacks {
 public:
  class Vendor {
   public:
    virtual void push(const char* name) = 0;
    virtual void pop(const char* name) = 0;

   protected:
    ~Vendor() = default;
  };

  struct Rules {
    /// Deeper ranges are left out. The last level is kept for kernels and copies.
    std::size_t max_depth = SIZE_MAX;
    /// Destructors of thread-locals run before these pops, so the vendor must have none.
    bool pops_at_thread_exit = false;
  };

  struct Key {
    enum class Type : std::uint8_t { operation, region, section };

    explicit Key(const Span& span)
        : type(span.kind == Kind::region ? Type::region : Type::operation), id(span.id) {}
    explicit Key(const SectionEvent& section) : type(Type::section), id(section.id) {}

    Type type;
    std::uint64_t id;
  };

  RangeStacks(Vendor& vendor, Rules rules) : vendor_(vendor), rules_(rules) {
    if (const int error = pthread_key_create(&thread_key_, release)) {
      throw std::system_error(error, std::generic_category(), "pthread_key_create");
    }
  }

  /// Returns false if the range is too deep, and was left out.
  bool open(Key key, std::string name) {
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

  /// Any thread may call this. It ignores a range that is not open.
  void close(Key key) {
    if (close_own(key)) return;
    const std::lock_guard all(stacks_mutex_);
    for (Stack& stack : stacks_) {
      const std::lock_guard lock(stack.mutex);
      if (Range* range = stack.find(key)) range->has_ended = true;
    }
  }

  /// This and `close_all` use the calling thread's stack.
  std::optional<std::string> innermost() {
    Stack& stack = own_stack();
    const std::lock_guard lock(stack.mutex);
    pop_ended(stack);
    if (stack.ranges.empty()) return std::nullopt;
    return stack.ranges.back().name;
  }

  void close_all() { pop_all(own_stack()); }

 private:
  struct Range {
    bool is_operation() const { return key.type == Key::Type::operation; }

    Key key;
    std::string name;
    bool has_ended = false;
  };

  struct Stack {
    explicit Stack(RangeStacks& all) : owner(all) {}

    Range* find(Key key) {
      const auto found = std::find_if(ranges.rbegin(), ranges.rend(), [&](const Range& range) {
        return range.key.id == key.id && range.key.type == key.type && !range.has_ended;
      });
      return found == ranges.rend() ? nullptr : &*found;
    }

    RangeStacks& owner;
    std::list<Stack>::iterator place_in_owner;
    /// Contended only by an end from another thread.
    ReentrantMutex mutex;
    std::vector<Range> ranges;
  };

  Stack& own_stack() {
    if (void* known = pthread_getspecific(thread_key_)) return *static_cast<Stack*>(known);
    const std::lock_guard all(stacks_mutex_);
    Stack& stack = stacks_.emplace_back(*this);
    stack.place_in_owner = std::prev(stacks_.end());
    pthread_setspecific(thread_key_, &stack);
    return stack;
  }

  static void release(void* stack) {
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

  bool close_own(Key key) {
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

  void push(Stack& stack, Range range) {
    vendor_.push(stack.ranges.emplace_back(std::move(range)).name.c_str());
  }

  Range pop(Stack& stack) {
    Range range = std::move(stack.ranges.back());
    stack.ranges.pop_back();
    vendor_.pop(range.name.c_str());
    return range;
  }

  void pop_ended(Stack& stack) {
    while (!stack.ranges.empty() && stack.ranges.back().has_ended) pop(stack);
  }

  /// Kernels that threw outside any region pile up, and would leave no room for later ranges.
  void pop_thrown(Stack& stack) {
    constexpr std::ptrdiff_t most_that_nest = 2;  // A kernel in a copy, or in another kernel.
    std::ptrdiff_t count = std::find_if(stack.ranges.rbegin(), stack.ranges.rend(),
                                        [](const Range& range) { return !range.is_operation(); }) -
                           stack.ranges.rbegin();
    if (count <= most_that_nest) return;
    for (; count > 0; --count) pop(stack);
  }

  void pop_all(Stack& stack) {
    const std::lock_guard lock(stack.mutex);
    while (!stack.ranges.empty()) pop(stack);
  }

  Vendor& vendor_;
  const Rules rules_;
  pthread_key_t thread_key_{};
  ReentrantMutex stacks_mutex_;  ///< Taken before the mutex of any stack.
  std::list<Stack> stacks_;
};

}  // namespace kp
