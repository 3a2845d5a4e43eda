#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "autotuner/search.hpp"
#include "autotuner/tuning_cache.hpp"
#include "autotuner/variable.hpp"

namespace kp::tuning {

enum class Subject { explicit_tiles, kokkos_tiles, team, occupancy, variables };

/// The variables to tune, and their candidates.
struct Specification {
  TuningKey key;
  Subject subject = Subject::variables;
  Space space;
  std::vector<std::string> names;  ///< For each axis.
  std::vector<Values> values;      ///< For each axis.
  bool start_is_default = true;    ///< Whether the start is what would run with no tuner.
};

enum class Resumed { fully, on_another_path, with_no_such_candidate };

/// One kernel with one set of inputs: its search, and in the end its choice.
class Problem {
 public:
  /// The cost of a trial whose goal was not a finite number.
  static constexpr double failed_cost = 1e300;

  struct Settled {
    Values choice;
    TuningRecord::Result result;
    bool is_from_cache = false;
  };

  explicit Problem(Specification specification);

  /// Takes up where `record` left off.
  Resumed resume(const TuningRecord& record);

  /// The point to measure in the launch that is about to start, if any.
  std::optional<Point> begin_trial();
  /// For a trial that will not be recorded, through no fault of the application.
  void excuse_trial() { unanswered_ = 0; }
  void record(const Point& point, const std::string& goal, double cost);

  Values values_at(const Point& point) const;
  const Specification& specification() const { return specification_; }
  const std::optional<Settled>& settled() const { return settled_; }
  const std::string& goal() const { return goal_; }
  std::size_t trial_count() const { return search_.trials().size(); }
  /// Whether so many trials in a row went unmeasured that no more are made.
  bool is_stalled() const { return unanswered_ >= most_unanswered; }

  /// The record for the cache, if this run has made a trial.
  std::optional<TuningRecord> cache_update() const;

 private:
  static constexpr int most_unanswered = 20;

  TuningRecord::Values texts_at(const Point& point) const;
  std::optional<Point> point_of(const TuningRecord::Values& texts) const;
  void restart(const std::string& goal);
  void advance(double cost);

  Specification specification_;
  Search search_;
  std::string goal_{TuningRecord::time_goal};
  std::optional<Settled> settled_;
  bool is_warm_ = false;
  bool has_new_trials_ = false;
  int unanswered_ = 0;
};

/// A row for each problem, with the code that would fix its choice in the source.
std::string closing_table(const std::map<TuningKey, Problem>& problems, bool is_read_only);

}  // namespace kp::tuning
