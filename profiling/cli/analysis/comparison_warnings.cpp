#include "cli/analysis/comparison_warnings.hpp"

#include <algorithm>
#include <array>

#include "base/text/escape.hpp"
#include "base/text/format.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/hardware_text.hpp"
#include "cli/analysis/select.hpp"
#include "kokkos/metadata.hpp"

namespace kp {
namespace {

std::string command_of(const Summary& run) {
  std::vector<std::string> words = comparable_command(run);
  std::transform(words.begin(), words.end(), words.begin(), shell_word);
  return joined(words, " ");
}

std::string tags_text(const Summary& run) {
  std::vector<std::string> tags;
  for (const auto& [key, value] : tags_of(run)) tags.push_back(key + '=' + value);
  return tags.empty() ? "none" : joined(tags, " ");
}

/// A profile does not name the processor, so another host is the only sign of other hardware.
std::string host_of(const Summary& run) { return run.run.host; }

void add_other_settings(const Summary& before, const Summary& after,
                        std::vector<std::string>& warnings) {
  if (!before.detailed || !after.detailed) return;
  constexpr std::array<std::pair<const char*, std::string (*)(const Summary&)>, 4> settings{
      {{"commands", command_of},
       {"tags", tags_text},
       {"back ends", back_end_of},
       {"hosts", host_of}}};
  for (const auto& [name, text_of] : settings) {
    const std::string old_text = text_of(before);
    const std::string new_text = text_of(after);
    if (old_text != new_text && !old_text.empty() && !new_text.empty())
      warnings.push_back(
          formatted("The {} differ: {} in the old run, {} in the new.", name, old_text, new_text));
  }
}

std::vector<std::string> unlike_runs(const Summary& before, const Summary& after) {
  std::vector<std::string> warnings;
  if (before.rank_count() != after.rank_count()) {
    warnings.push_back("The old run has " + counted(before.rank_count(), "rank") + " and the new " +
                       counted(after.rank_count(), "rank") + ", so a rank's work may differ.");
  }
  if (before.timing != after.timing) {
    warnings.push_back("The timing methods differ: " + std::string(method_name(before.timing)) +
                       " in the old run, " + std::string(method_name(after.timing)) +
                       " in the new. Their times may not be comparable.");
  }
  const auto hardware_of = [](const Summary& run) {
    const std::string text = hardware_text(run.hardware);
    return text.empty() ? "1 thread" : text;
  };
  if (before.hardware.cores > 0 && after.hardware.cores > 0 &&
      hardware_of(before) != hardware_of(after))
    warnings.push_back("The old run had " + hardware_of(before) + ", and the new " +
                       hardware_of(after) + '.');
  if (before.detailed != after.detailed) {
    warnings.emplace_back("Timer files hold no memory, copies or fences: these are not compared.");
  }
  if (hides_fences(before.run.metadata) != hides_fences(after.run.metadata)) {
    warnings.emplace_back("Kokkos 3.4 reports no fences: these are not compared.");
  }
  add_other_settings(before, after, warnings);
  return warnings;
}

/// Such as `the run, force, sort`, or empty.
std::string undecided_rows(const Comparison& comparison, bool are_estimates) {
  constexpr std::size_t most_names = 5;
  std::vector<std::string> names;
  for (const Change& change : comparison.overall) {
    if (change.is_undecided && !are_estimates) names.push_back('"' + change.name + '"');
  }
  for (const Change& span : comparison.spans) {
    if (span.is_undecided && span.margins.has_value() == are_estimates)
      names.push_back('"' + comparison.kernel_names.of(span.name) + '"');
  }
  const std::size_t others = names.size() - std::min(names.size(), most_names);
  names.resize(names.size() - others);
  return joined(names, ", ") + (others > 0 ? " and " + count_text(others) + " more" : "");
}

}  // namespace

std::vector<std::string> comparison_warnings(const Repeats& before, const Repeats& after) {
  const std::vector<std::string> old_warnings = before.warnings();
  const std::vector<std::string> new_warnings = after.warnings();
  std::vector<std::string> common;
  for (const std::string& note : selection_notes(before.fastest())) {
    if (std::count(new_warnings.begin(), new_warnings.end(), note) > 0) common.push_back(note);
  }
  std::vector<std::string> warnings = unlike_runs(before.fastest(), after.fastest());
  warnings.insert(warnings.begin(), common.begin(), common.end());
  for (const auto& [side, own] :
       {std::pair{"Old run: ", &old_warnings}, {"New run: ", &new_warnings}}) {
    for (const std::string& warning : *own) {
      if (std::count(common.begin(), common.end(), warning) == 0)
        warnings.push_back(side + warning);
    }
  }
  return warnings;
}

std::vector<std::string> comparison_notes(const Comparison& comparison, const Repeats& before,
                                          const Repeats& after) {
  constexpr std::size_t enough_repeats = 5;
  std::vector<std::string> notes;
  const std::size_t fewest = std::min(comparison.old_repeats, comparison.new_repeats);
  if (comparison.old_repeats + comparison.new_repeats > 2) {
    notes.push_back(formatted("Each time is the lowest of its repeats: {} old and {} new.",
                              comparison.old_repeats, comparison.new_repeats));
  }
  if (fewest == 1) {
    notes.emplace_back(
        "A single run cannot tell a change in time from a busy machine, which can double any time. "
        "Record both sides with kp run --repeat 5.");
  } else if (fewest < enough_repeats) {
    notes.emplace_back(
        "With fewer than 5 repeats on a side, noise passes for a change more often.");
  }
  const double old_wait = core_wait_share(before.fastest());
  const double new_wait = core_wait_share(after.fastest());
  if (std::max(old_wait, new_wait) >= busy_machine_share) {
    notes.push_back(formatted(
        "The machine was busy: the old run waited for a core for {}% of its time, the new for {}%.",
        rounded_text(100 * old_wait), rounded_text(100 * new_wait)));
  }
  if (const std::string rows = undecided_rows(comparison, /*are_estimates=*/false); !rows.empty()) {
    notes.push_back(fewest == 1 ? "One long call, which may be a stall or a real change, slowed " +
                                      rows + '.'
                                : "The noise is too high to rule out a slowdown of " + rows + '.');
  }
  if (const std::string rows = undecided_rows(comparison, /*are_estimates=*/true); !rows.empty())
    notes.push_back("The bursts tell too little to rule out a slowdown of " + rows + '.');
  return notes;
}

}  // namespace kp
