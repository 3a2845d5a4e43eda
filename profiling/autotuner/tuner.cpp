#include "autotuner/tuner.hpp"

#include <algorithm>

#include "base/settings.hpp"
#include "base/text/format.hpp"
#include "kp/output.hpp"

namespace kp::tuning {
namespace {

// Inputs that keep changing must not make a long job grow.
constexpr std::size_t most_problems_per_kernel = 100;
constexpr std::size_t most_problems = 2000;
constexpr std::size_t most_identities = 10 * most_problems;

}  // namespace

Tuner::Tuner(std::function<bool()> wait)
    : wait_(std::move(wait)), is_read_only_(read_switch(setting::tuner_read_only).value_or(false)) {
  if (read_switch(setting::tuner_cache).value_or(true)) cache_.emplace();
}

Tuner::Reply Tuner::ask(Question& question, Owner owner, bool must_wait) {
  std::unique_lock lock(mutex_);
  Problem* problem = find(question);
  if (problem == nullptr) return Reply::settled;
  if (const auto& settled = problem->settled()) {
    question.answer(settled->choice);
    return Reply::settled;
  }
  if (is_read_only_) return Reply::settled;
  const std::optional<Point> point = problem->begin_trial();
  if (!point) return Reply::not_yet;
  if (must_wait) {
    lock.unlock();
    if (!wait_()) return Reply::not_yet;
    lock.lock();
  }

  const std::thread::id thread = std::this_thread::get_id();
  const auto never_ended = [&](const Trial& trial) {
    return trial.problem == problem && trial.thread == thread;
  };
  trials_.erase(std::remove_if(trials_.begin(), trials_.end(), never_ended), trials_.end());
  // An outer trial's time would vary with the inner trials, so none counts until those have
  // settled.
  for (Trial& outer : trials_) outer.is_disturbed = outer.is_disturbed || outer.thread == thread;
  question.answer(problem->values_at(*point));
  trials_.push_back({problem, *point, owner, must_wait, thread, false, {}});
  trials_.back().start = Clock::now();
  return Reply::trial;
}

Problem* Tuner::find(const Question& question) {
  identity_.clear();
  question.identify(identity_);
  const auto known = by_identity_.find(identity_);
  if (known != by_identity_.end()) return known->second;
  Problem* problem = add(question);
  if (by_identity_.size() < most_identities) by_identity_.emplace(identity_, problem);
  return problem;
}

Problem* Tuner::add(const Question& question) {
  if (problems_.size() >= most_problems) {
    warn(formatted("the autotuner has reached its limit of {} searches, and starts no more",
                   most_problems));
    return nullptr;
  }
  const std::string kernel = question.kernel();
  std::size_t& count = problems_per_kernel_[kernel];
  if (count >= most_problems_per_kernel) {
    warn(formatted("{} has had {} different extents or inputs; further ones are not tuned", kernel,
                   count));
    return nullptr;
  }
  Specification specification = question.specify();
  const TuningKey key = specification.key;
  const auto [entry, is_new] = problems_.try_emplace(key, std::move(specification));
  Problem& problem = entry->second;
  if (!is_new) return &problem;
  ++count;
  if (cache_) cache_->resume(problem);
  return &problem;
}

std::vector<Tuner::Trial> Tuner::take_trials(Owner owner) {
  const std::lock_guard lock(mutex_);
  const auto stays = [&](const Trial& trial) { return trial.owner != owner; };
  const auto first = std::stable_partition(trials_.begin(), trials_.end(), stays);
  std::vector<Trial> taken(std::make_move_iterator(first), std::make_move_iterator(trials_.end()));
  trials_.erase(first, trials_.end());
  return taken;
}

void Tuner::end_timed(Owner owner, bool has_fenced) {
  for (const Trial& trial : take_trials(owner)) {
    if (trial.must_wait && !trial.is_disturbed && !has_fenced && !wait_()) continue;
    const std::chrono::duration<double> time = Clock::now() - trial.start;
    record(trial, std::string(TuningRecord::time_goal), time.count());
  }
}

void Tuner::end_scored(Owner owner, const std::string& goal, double cost) {
  for (const Trial& trial : take_trials(owner)) record(trial, goal, cost);
}

void Tuner::record(const Trial& trial, const std::string& goal, double cost) {
  const std::lock_guard lock(mutex_);
  if (trial.is_disturbed) return trial.problem->excuse_trial();
  trial.problem->record(trial.point, goal, cost);
}

std::string Tuner::finish() {
  // A signal handler may be finalizing Kokkos on the very thread that holds the lock.
  // By the system clock, since GCC's ThreadSanitizer does not see a lock taken by the steady one.
  const std::unique_lock lock(mutex_, std::chrono::system_clock::now() + std::chrono::seconds(2));
  if (!lock) return "The autotuner was interrupted, and has saved nothing.\n";
  if (problems_.empty()) return {};
  TuningCache updates;
  for (const auto& [key, problem] : problems_) {
    if (std::optional<TuningRecord> record = problem.cache_update())
      updates.emplace(key, std::move(*record));
  }
  if (cache_) cache_->save(updates);
  return closing_table(problems_, is_read_only_);
}

}  // namespace kp::tuning
