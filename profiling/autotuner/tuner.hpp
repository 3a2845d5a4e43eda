#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "autotuner/cache_file.hpp"
#include "autotuner/problem.hpp"

namespace kp::tuning {

/// A request for values, from whichever source. With no answer, the values that it holds stand.
class Question {
 public:
  virtual ~Question() = default;

  /// Appends bytes that are equal only for requests with the same specification. This alone runs
  /// on every launch.
  virtual void identify(std::string& bytes) const = 0;
  virtual std::string kernel() const = 0;
  virtual Specification specify() const = 0;
  virtual void answer(const Values& values) = 0;
};

/// The launch, kernel or context that a trial measures. The trial ends when its owner does.
struct Owner {
  enum class Type { explicit_tiles, kernel, context };

  Type type = Type::context;
  std::uint64_t id = 0;

  bool operator!=(const Owner& other) const { return type != other.type || id != other.id; }
};

/// Holds all problems, answers questions, and times the trials. For any thread.
class Tuner {
 public:
  /// `wait` returns whether all devices have finished their work. It is called with no lock held.
  explicit Tuner(std::function<bool()> wait);

  enum class Reply { not_yet, trial, settled };

  /// `must_wait` says that the time of a trial needs fences.
  Reply ask(Question& question, Owner owner, bool must_wait);
  /// These do nothing if `owner` has no trial.
  void end_timed(Owner owner, bool has_fenced = false);
  void end_scored(Owner owner, const std::string& goal, double cost);
  void cancel(Owner owner) { take_trials(owner); }

  /// Saves the cache, and returns the closing table: empty if nothing was asked.
  std::string finish();

 private:
  using Clock = std::chrono::steady_clock;

  struct Trial {
    Problem* problem = nullptr;
    Point point;
    Owner owner;
    bool must_wait = false;
    std::thread::id thread;
    bool is_disturbed = false;  ///< Another trial began inside it.
    Clock::time_point start;
  };

  Problem* find(const Question& question);
  Problem* add(const Question& question);
  std::vector<Trial> take_trials(Owner owner);
  void record(const Trial& trial, const std::string& goal, double cost);

  const std::function<bool()> wait_;
  const bool is_read_only_;

  std::timed_mutex mutex_;  ///< Guards the rest.
  std::optional<CacheFile> cache_;
  std::map<TuningKey, Problem> problems_;
  std::map<std::string, std::size_t> problems_per_kernel_;
  std::unordered_map<std::string, Problem*> by_identity_;
  std::string identity_;
  std::vector<Trial> trials_;
};

}  // namespace kp::tuning
