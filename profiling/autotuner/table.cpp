// The table that the autotuner prints at the end.

#include "autotuner/problem.hpp"
#include "base/text/format.hpp"
#include "base/text/strings.hpp"

namespace kp::tuning {
namespace {

std::string cost_text(std::optional<double> cost, const std::string& goal) {
  if (!cost || *cost >= Problem::failed_cost) return "-";
  if (goal != TuningRecord::time_goal) {
    return formatted("{:.4g}", starts_with(goal, "maximize") ? 0 - *cost : *cost);
  }
  if (*cost < 1e-3) return formatted("{:.1f} us", *cost * 1e6);
  return *cost < 1 ? formatted("{:.2f} ms", *cost * 1e3) : formatted("{:.2f} s", *cost);
}

std::vector<std::string> assignments(const Specification& specification, const Values& choice) {
  std::vector<std::string> parts;
  parts.reserve(choice.size());
  for (std::size_t axis = 0; axis < choice.size(); ++axis) {
    parts.push_back(specification.names[axis] + " = " + to_literal(choice[axis]));
  }
  return parts;
}

std::string choice_text(const Specification& specification, const Problem::Settled& settled) {
  if (specification.subject == Subject::explicit_tiles) {
    return formatted("tile {}", joined(settled.result.choice, "x"));
  }
  return joined(assignments(specification, settled.choice), ", ");
}

/// Kokkos offers its team sizes and tiles as fractions of lists that it hides from a tool.
std::vector<std::string> code_lines(const Specification& specification,
                                    const Problem::Settled& settled) {
  const TuningRecord::Values& choice = settled.result.choice;
  switch (specification.subject) {
    case Subject::explicit_tiles:
      return {formatted("Kokkos::MDRangePolicy<...>(lower, upper, {{{}}})", joined(choice, ", "))};
    case Subject::kokkos_tiles:
      return {"none, as Kokkos hides the sizes: launch with kp::tuned_for to learn them"};
    case Subject::team:
      return {"const int lanes = 1 << int(" + choice[0] +
                  " * (1 + std::ilogb(Policy::vector_length_max())));",
              "const int most = Policy(league, 1, lanes).team_size_max(functor, tag);",
              "Policy(league, most >> int(" + choice[1] + " * (1 + std::ilogb(most))), lanes)"};
    case Subject::occupancy:
      return {"Kokkos::Experimental::prefer(policy, Kokkos::Experimental::DesiredOccupancy{" +
              choice[0] + "})"};
    case Subject::variables:
      return {formatted("{};", joined(assignments(specification, settled.choice), "; "))};
  }
  return {};
}

std::string reason_unsettled(const Problem& problem, bool is_read_only) {
  if (is_read_only) return "untuned: the run is read-only, and the cache has no choice";
  if (problem.is_stalled()) {
    return "untuned: its trials could not be measured (fences off or skipped, a context not "
           "ended, or its goal not set)";
  }
  return formatted("still searching, after {} of up to {} trials", problem.trial_count(),
                   Search::most_trials);
}

std::string row(std::string_view first, std::string_view second, std::string_view rest) {
  return formatted("  {:>10}  {:>10}  {}\n", first, second, rest);
}

}  // namespace

std::string closing_table(const std::map<TuningKey, Problem>& problems, bool is_read_only) {
  std::string text = "\nAutotuner\n" + row("default", "best", "choice");
  for (const auto& [key, problem] : problems) {
    const std::string& goal = problem.goal();
    text += formatted("{} ({}{}{}{})\n", key.kernel, key.inputs, key.inputs.empty() ? "" : "; ",
                      key.back_end, goal == TuningRecord::time_goal ? "" : "; " + printable(goal));
    const std::optional<Problem::Settled>& settled = problem.settled();
    if (!settled) {
      text += row("-", "-", reason_unsettled(problem, is_read_only));
      continue;
    }
    const Specification& specification = problem.specification();
    const bool is_default = specification.start_is_default &&
                            settled->choice == problem.values_at(specification.space.start);
    text +=
        row(cost_text(settled->result.default_cost, goal), cost_text(settled->result.cost, goal),
            choice_text(specification, *settled) + (is_default ? " (the default)" : "") +
                (settled->is_from_cache ? " (from the cache)" : ""));
    std::string lead = "in the source: ";
    for (const std::string& line : code_lines(specification, *settled)) {
      text += row("", "", lead + line);
      lead.assign(lead.size(), ' ');
    }
  }
  return text;
}

}  // namespace kp::tuning
