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

  RangeStacks(Vendor& vendor, Rules rules);

  /// Returns false if the range is too deep, and was left out.
  bool open(Key key, std::string name);
  /// Any thread may call this. It ignores a range that is not open.
  void close(Key key);

  /// These two use the calling thread's stack.
  std::optional<std::string> innermost();
  void close_all();

 private:
  struct Range {
    bool is_operation() const { return key.type == Key::Type::operation; }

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
  ReentrantMutex stacks_mutex_;  ///< Taken before the mutex of any stack.
  std::list<Stack> stacks_;
};

}  // namespace kp
