// The autotuner's cache, as JSON. docs/tuning.md describes the format.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace kp {

/// All that must be equal for a result to carry over. Its text is UTF-8, and part of the format:
/// a change of wording would orphan the entries that users have.
struct TuningKey {
  std::string kernel;
  std::string inputs;
  std::string candidates;
  std::string back_end;
  std::int64_t threads = 0;
  std::string hardware;

  auto fields() const { return std::tie(kernel, inputs, candidates, back_end, threads, hardware); }
  bool operator<(const TuningKey& other) const { return fields() < other.fields(); }
};

/// A search, finished or not. Lower costs are better, so a goal to maximize is negated.
struct TuningRecord {
  using Values = std::vector<std::string>;  ///< One for each variable.

  struct Trial {
    Values values;
    double cost = 0;
  };

  struct Result {
    Values choice;
    double cost = 0;
    std::optional<double> default_cost;
  };

  static constexpr std::string_view time_goal = "time";

  std::string goal{time_goal};  ///< Or `minimize <variable>`, or `maximize <variable>`.
  std::vector<Trial> trials;    ///< In their order, until there is a result.
  std::optional<Result> result;
};

using TuningCache = std::map<TuningKey, TuningRecord>;

std::string to_tuning_json(const TuningCache& cache);

/// Throws `FormatError`.
TuningCache from_tuning_json(std::string_view text);

}  // namespace kp
