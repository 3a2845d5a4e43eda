#include "autotuner/tuning_cache.hpp"
#include "base/text/escape.hpp"
#include "base/text/strings.hpp"
#include "cli/analysis/summary.hpp"
#include "cli/analysis/summary_builder.hpp"
#include "formats/dat.hpp"
#include "formats/format_error.hpp"
#include "formats/profile_json.hpp"
#include "formats/timer_json.hpp"
#include "fuzz/output_checks.hpp"
#include "fuzz/targets.hpp"
#include "kokkos/names.hpp"

namespace kp::fuzz {
namespace {

/// Nothing if the reader refuses the bytes. Any other exception is a fault.
template <class Result, class Reader>
std::optional<Result> accepted(Reader reader, std::string_view bytes) {
  try {
    return reader(bytes);
  } catch (const FormatError& error) {
    require(printable(error.what()) == error.what(), "a cause is one plain line", error.what());
    return std::nullopt;
  }
}

template <class... Input>
Summary summary_of(const Input&... ranks) {
  SummaryBuilder builder;
  (builder.add(ranks, "file"), ...);
  return std::move(builder).finish();
}

/// As one rank, or beside another, and against a run that has other times and counts.
template <class Input, class Other>
void check_reports_of(const Input& input, const Other& other, std::string_view names) {
  const Summary alone = summary_of(input);
  const Summary both = summary_of(input, other);
  require(Totals(both).launches == Totals(alone).launches + Totals(summary_of(other)).launches,
          "ranks add up");
  const bool is_alone = names.size() % 3 != 0;
  check_reports(is_alone ? alone : both, is_alone ? both : alone, names);
}

void check_table(const KernelTable& table) {
  check_timer_outputs(table);
  check_reports_of(table, KernelTable{1, {{Kind::parallel_for, "axpy", {2, 0.5}}}},
                   names_in(table));

  const std::string dat = to_dat(table);
  require(to_dat(from_dat(dat)) == dat, "a .dat file reads back");
  const KernelTable read_back = from_timer_json(to_writer_json(table));
  require(read_back.rows.size() == table.rows.size() &&
              KernelTotals(read_back).calls == KernelTotals(table).calls,
          "the timer's JSON reads back");
}

std::size_t ranks_in(const Profile& /*process*/) { return 1; }
std::size_t ranks_in(const JobProfile& job) { return job.rank_count(); }

template <class ProcessOrJob>
void check_profile(const ProcessOrJob& profile) {
  const std::string text = to_profile_json(profile);
  check_timer_outputs(flatten(profile));

  Profile idle_rank;
  idle_rank.seconds = 1;
  idle_rank.timing = profile.timing;
  idle_rank.run = profile.run;
  idle_rank.run.rank = profile.run.rank == 0 ? 1 : 0;
  check_reports_of(profile, idle_rank, text);
  for (const CallNode& node : profile.tree) {
    if (node.kind != Kind::region || &node == profile.tree.data()) continue;
    SummaryBuilder builder(Selection{node.label});
    builder.add(profile, "file");
    const Summary region = std::move(builder).finish();
    check_reports(region, region, text);
    break;
  }
  if (profile.accounting.with_slices >= ranks_in(profile)) {
    SummaryBuilder builder(Selection{{}, Instant{30, true}});
    builder.add(profile, "file");
    const Summary window = std::move(builder).finish();
    check_reports(window, window, text);
  }

  // Rows of one name are added up on reading, and their sum can be more than a file may state.
  try {
    require(to_profile_json(from_profile_json<ProcessOrJob>(text).value()) == text, "it reads back",
            text);
  } catch (const FormatError& error) {
    require(contains(error.what(), "not a possible"), "it reads back", error.what());
  }
}

}  // namespace

bool fuzz_dat(std::string_view bytes) {
  const auto table = accepted<KernelTable>(from_dat, bytes);
  if (!table) return false;
  check_table(*table);

  // A second file follows the first one's order of labels, which the sum has learnt by then.
  KernelTableSum sum;
  add_dat(bytes, sum);
  add_dat(bytes, sum);
  std::map<std::pair<Kind, std::string>, std::uint64_t> calls;
  for (const KernelRow& row : table->rows)
    calls[{row.kind, display_name(row.label)}] += row.timing.calls;
  for (const KernelRow& row : sum.by_time().rows)
    require(row.timing.calls == 2 * calls.at({row.kind, row.label}), "files add up", row.label);
  return true;
}

bool fuzz_timer_json(std::string_view bytes) {
  const auto table = accepted<KernelTable>(from_timer_json, bytes);
  if (table) check_table(*table);
  return table.has_value();
}

bool fuzz_profile(std::string_view bytes) {
  const auto stored = accepted<StoredProfile>(read_stored_profile, bytes);
  if (stored) std::visit([](const auto& profile) { check_profile(profile); }, *stored);
  return stored.has_value();
}

bool fuzz_tuning_cache(std::string_view bytes) {
  const auto cache = accepted<TuningCache>(from_tuning_json, bytes);
  if (!cache) return false;
  const std::string text = to_tuning_json(*cache);
  require(to_tuning_json(from_tuning_json(text)) == text, "the cache reads back", text);
  return true;
}

}  // namespace kp::fuzz
