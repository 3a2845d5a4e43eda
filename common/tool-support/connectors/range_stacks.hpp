#pragma once

#include <pthread.h>

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "kp/events.hpp"

namespace kp {

/// Fits spans that may overlap, never end, or end on another thread to a vendor's push and pop,
/// where a pop ends whatever is innermost on the calling thread. Each push gets at most one pop, on
/// its own thread, while it is the innermost of ours.
///
/// - When a range ends below others, those are popped first. Regions and sections among them are
///   pushed again. Kernels and copies have most likely thrown, and stay closed.
/// - One that ends on another thread is popped by its own, at an event that finds it innermost.
///
/// It must never be destroyed.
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
    /// Only for a vendor whose thread-locals have no destructors: those have run by then.
    bool pops_at_thread_exit = false;
  };

  struct Key {
    enum class Sort : std::uint8_t { operation, region, section };

    explicit Key(const Span& span)
        : sort(span.kind == Kind::region ? Sort::region : Sort::operation), id(span.id) {}
    explicit Key(const SectionEvent& section) : sort(Sort::section), id(section.id) {}

    Sort sort;
    std::uint64_t id;
  };

  RangeStacks(Vendor& vendor, Rules rules);

  /// False if the range was left out for its depth.
  bool open(Key key, std::string name);
  /// From any thread. Ignores a range that is not open.
  void close(Key key);

  /// These two are about the calling thread.
  std::optional<std::string> innermost();
  void close_all();

 private:
  struct Range {
    bool is_operation() const { return key.sort == Key::Sort::operation; }

    Key key;
    std::string name;
    bool has_ended = false;
  };

  struct Stack {
    explicit Stack(RangeStacks& all) : owner(all) {}

    Range* find(Key key);

    RangeStacks& owner;
    std::list<Stack>::iterator place_in_owner;
    /// Contended only by an end from another thread.
    ReentrantMutex mutex;
    std::vector<Range> ranges;
  };

  Stack& own_stack();
  static void release(void* stack);

  bool close_own(Key key);
  void push(Stack& stack, Range range);
  Range pop(Stack& stack);
  void pop_ended(Stack& stack);
  void pop_thrown(Stack& stack);
  void pop_all(Stack& stack);

  Vendor& vendor_;
  const Rules rules_;
  pthread_key_t thread_key_{};
  ReentrantMutex stacks_mutex_;  ///< Taken before that of any stack.
  std::list<Stack> stacks_;
};

}  // namespace kp
