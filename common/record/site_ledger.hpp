#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "model/code.hpp"
#include "record/code_map.hpp"

namespace kp {

/// Learns where in the program each call path and View is used. Any thread may use it.
///
/// A backtrace costs as much as a hundred launches, so only some calls get one, and every n-th call
/// would always land on the same of two places that alternate. So a subject's calls are cut into
/// blocks. One call of each block is drawn at random, and counts for the whole block. That is
/// unbiased however the blocks' sizes are chosen, so they can follow what the run can afford.
class SiteLedger {
 public:
  /// By subject. Only the shares of a subject's sites count, and not the sum of their `calls`.
  using Image = std::unordered_map<const void*, Sites>;

  /// A call that has got a backtrace.
  struct Draw {
    const std::string* stack = nullptr;      ///< Null if it is empty, or over the limit.
    std::int32_t block = 0;                  ///< The calls that it counts for.
    std::int32_t calls_to_skip = INT32_MAX;  ///< Before the next.
  };

  /// Ranks draw different calls, so that their merged shares are better than those of each.
  /// `thinning` divides the backtraces that measure shares. Those that look for a subject's second
  /// place stay, since it could be missed for good.
  explicit SiteLedger(CodeMap& code, int rank = 0, int thinning = 1)
      : code_(code),
        with_several_stacks_{1.0 / 256 * thinning, thinning},
        random_(static_cast<std::uint32_t>(rank) + 1) {}

  /// Takes this thread's backtrace for one call of `subject`, which is a `Node`, or a View's
  /// `Label`. This calls the loader.
  /// If each thread counts a subject's calls down on its own, `thread` must tell them apart.
  Draw sample(const void* subject, const void* thread = nullptr);
  /// Where a call's subject is known only later, a `stand_in` for several is sampled. This counts
  /// its block for the subject too. It does not call the loader.
  void pass_on(const void* stand_in, const Draw& draw, const void* subject, const void* thread);

  /// This does not call the loader.
  Image image() const;

 private:
  using Steady = std::chrono::steady_clock;

  struct Tally {
    const std::string* stack = nullptr;
    std::uint64_t calls = 0;
    StackFingerprint fingerprint{};
    std::uint64_t generation = 0;  ///< The loader's. Another library may take the same addresses.
  };

  /// Subjects that share an allowance of backtraces.
  struct Group {
    double smallest_block;  ///< Relative to a subject's calls so far.
    int thinning = 1;
    std::size_t subjects = 0;
    std::size_t backtraces = 0;
  };

  struct Subject {
    std::vector<Tally> tallies;
    Steady::time_point first_call;
    bool stands_in_for_several_stacks = false;  ///< A subject has more than this has seen.
    Group* group = nullptr;                     ///< None during its first calls.
    std::uint64_t calls = 0;                    ///< In the blocks that have had their backtrace.
    std::int32_t block = 1;                     ///< The size of the next one,
    std::int32_t drawn = 0;                     ///< and which of its calls gets the backtrace.
  };

  using Key = std::pair<const void*, const void*>;  ///< The arguments of `sample`.

  bool admits(const Key& key);
  /// Null unless the subject has been called from this very stack.
  const std::string* known_stack(const Key& key, const void* frame, std::uint64_t generation) const;
  /// Null if it is empty, or over the limit.
  const std::string* interned(const std::string& stack);
  Subject& subject_at(const Key& key, Steady::time_point now);
  /// Returns the stack's tally, or null if there is no room for it.
  static Tally* count(Subject& subject, const std::string* stack, std::int32_t block);
  double largest_block(const Group& group) const;
  std::int32_t next_block(Subject& subject, Steady::time_point now);

  CodeMap& code_;
  mutable ReentrantMutex mutex_;
  std::map<Key, Subject> subjects_;
  std::unordered_set<std::string> stacks_;
  std::vector<bool> was_put_off_;  ///< By a hash of the subject.
  Group with_one_stack_{1.0 / 32};
  Group with_several_stacks_;
  double backtrace_seconds_ = 3e-6;  ///< A running average.
  std::minstd_rand random_;
};

}  // namespace kp
