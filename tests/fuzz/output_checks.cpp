#include "fuzz/output_checks.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <protozero/pbf_reader.hpp>
#include <stdexcept>

#include "base/text/escape.hpp"
#include "base/text/strings.hpp"
#include "cli/reports/reports.hpp"
#include "formats/timer_json.hpp"
#include "formats/timer_text.hpp"

namespace kp::fuzz {
namespace {

void check_finite(std::string_view text, std::string_view names) {
  // The last is what rounding to an integer makes of a number that is too large.
  for (const std::string_view word : {"nan", "inf", "-9223372036854775808"}) {
    // Beside an amount of that size, it is a true difference.
    const bool is_difference = word[0] == '-' && contains(text, ' ' + std::string(word.substr(1)));
    if (contains(names, word) || is_difference) continue;
    for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
      const std::size_t end = at + word.size();
      require(
          (at > 0 && is_word_byte(text[at - 1])) || (end < text.size() && is_word_byte(text[end])),
          "numbers are finite", text);
    }
  }
}

void check_text(std::string_view text, std::string_view names) {
  check_printable(text);
  check_finite(text, names);
}

void check_json(std::string_view text) {
  require(nlohmann::json::accept(text), "the JSON is valid", text);
}

/// The library writes a number that is not finite as `null`.
void check_report_json(std::string_view text, std::string_view names, bool is_cut) {
  check_json(text);
  check_text(text, names);
  for (const std::string_view line : split(text, '\n')) {
    if (!ends_with(line, " null") && !ends_with(line, " null,")) continue;
    const std::string_view key = split(line, ' ').front();
    const std::string_view not_in_a_part =
        R"("slowest": "outside_kernels": "leaked_bytes": "leaked_allocations":)";
    if (is_cut && contains(not_in_a_part, key)) continue;
    const std::string_view not_always_measured =
        R"("window": "budget": "mpi": "blocked": "gpu_budget": "over_time": "gpu_busy": "own_seconds": "file": "line":)";
    if (contains(not_always_measured, key)) continue;
    require(contains(R"("min": "p50": "p99": "max": "process_peak_rank":)", key),
            "only durations and a rank are unknown", line);
  }
}

void check_csv(std::string_view text, std::string_view names) {
  check_text(text, names);
  const auto commas_in = [](std::string_view line) {
    bool quoted = false;
    return std::count_if(line.begin(), line.end(), [&](char byte) {
      quoted = quoted != (byte == '"');
      return byte == ',' && !quoted;
    });
  };
  const std::vector<std::string_view> lines = split(text, '\n');
  for (const std::string_view line : lines)
    require(commas_in(line) == commas_in(lines.front()), "a row has every column", line);
}

void check_folded(std::string_view text) {
  check_printable(text);
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t blank = line.find_last_not_of("0123456789");
    require(blank < line.size() - 1 && line[blank] == ' ', "a stack ends in a count", line);
  }
}

void check_html(std::string_view page, std::string_view names) {
  const std::size_t start = page.find('>', page.find("application/json")) + 1;
  const std::string_view data = page.substr(start, page.find('<', start) - start);
  check_json(data);  // A label that got a `<` through would have cut it short.
  check_finite(data, names);
}

void check_pprof(const std::string& bytes) {
  constexpr protozero::pbf_tag_type string_table = 6;
  for (protozero::pbf_reader profile(bytes); profile.next(string_table);)
    check_printable(profile.get_string());
}

/// Each line of a table has as many cells as the one before.
void check_markdown(std::string_view text, std::string_view names) {
  check_text(text, names);
  const auto cells_in = [](std::string_view line) {
    std::size_t cells = 0;
    for (std::size_t at = 1; at < line.size(); ++at)
      cells += line[at] == '|' && line[at - 1] != '\\' ? 1U : 0U;
    return cells;
  };
  std::string_view last;
  for (const std::string_view line : split(text, '\n')) {
    const bool continues_table =
        starts_with(last, "|") && line.data() == last.data() + last.size() + 1;
    require(!continues_table || cells_in(line) == cells_in(last), "a row has every cell", line);
    last = line;
  }
}

void check_diffs(const Repeats& before, const Repeats& after, const TextStyle& style,
                 std::string_view names) {
  const Comparison comparison = compare(before, after, {});
  const bool all = names.size() % 2 == 0;
  check_text(to_diff_text(comparison, all, style), names);
  check_markdown(to_diff_markdown(comparison, all, style.full_names), names);
  const std::string json = to_diff_json(comparison);
  check_json(json);
  check_text(json, names);
}

/// Against itself, as if on twice the resources.
void check_scaling(const Repeats& run, const TextStyle& style, std::string_view names) {
  std::vector<ScalingRun> runs{{"one", run}, {"two", run}};
  runs[0].parameters["nodes"] = "1";
  runs[1].parameters["nodes"] = "2";
  const Scaling scaling = scaling_of(std::move(runs), {names.size() % 2 == 0, "nodes"});
  check_text(to_scale_text(scaling, names.size() % 3 == 0, style), names);
  check_json(to_scale_json(scaling));
  check_csv(to_scale_csv(scaling), names);
  const std::string page = to_scale_html(scaling);
  check_text(page, names);
  require(std::count(page.begin(), page.end(), '<') == std::count(page.begin(), page.end(), '>'),
          "no label adds markup", page);
}

}  // namespace

void require(bool holds, std::string_view what, std::string_view evidence) {
  if (holds) return;
  throw std::logic_error("It should hold that " + std::string(what) + ":\n" +
                         std::string(evidence));
}

void check_printable(std::string_view text) {
  for (const std::string_view line : split(text, '\n'))
    require(printable(line) == line, "text is printable", line);
}

std::string names_in(const KernelTable& table) {
  std::string names;
  for (const KernelRow& row : table.rows) names += printable(row.label) + '\n';
  return names;
}

void check_timer_outputs(const KernelTable& table) {
  const KernelTable shown = for_display(table);
  require(KernelTotals(shown).calls == KernelTotals(table).calls, "the table keeps every call");
  const std::string names = names_in(table);
  for (const auto layout : {TimerLayout::reader, TimerLayout::reader_fixed_width})
    check_text(to_timer_text(shown, layout), names);
  check_json(to_writer_json(shown));
  check_json(to_timer_json(table));
  check_json(to_ranked_timer_json(table, 0));
}

void check_reports(const Summary& summary, const Summary& baseline, std::string_view names) {
  const std::vector<Finding> findings = find_findings(summary);
  // Taken from the input, so that fuzzing tries the styles without running each every time.
  const TextStyle style{60 + names.size() % 61, false, names.size() % 5 == 0};
  const auto has_x = [](const std::string& name) { return contains(name, "x"); };
  for (const ReportView& view : {ReportView{},
                                 {true, names.size() % 2 == 0, nullptr},
                                 {false, true, nullptr},
                                 {names.size() % 2 == 0, false, has_x}}) {
    check_text(to_report_text(summary, findings, view, style), names);
  }
  check_report_json(to_report_json(summary, findings), names, summary.is_cut());
  check_html(to_html(summary, findings), names);
  check_csv(to_csv(summary), names);
  check_folded(to_folded(summary));
  check_json(to_speedscope(summary));
  check_json(to_hatchet(summary));
  check_pprof(to_pprof(summary));

  const Repeats once(summary);
  const Repeats twice({summary, summary}, {});
  if (names.size() % 7 < 4) {
    check_diffs(Repeats(baseline), once, style, names);
  } else {
    check_diffs({{baseline, baseline}, {}}, twice, style, names);
  }
  if (summary.why_not_whole()) return;
  if (summary.detailed) check_scaling(once, style, names);
  Gates strictest{0.0, {}, {}, {}};
  if (summary.detailed && !summary.is_cut()) strictest.memory = 0;
  if (summary.detailed && !summary.window) strictest.counts = 0;
  for (const Repeats* run : {&once, &twice})
    require(compare(*run, *run, strictest).failures().empty(), "a run equals itself");
}

}  // namespace kp::fuzz
