#include "view-check/report.hpp"

#include <algorithm>
#include <utility>

#include "base/rank.hpp"
#include "base/setting_table.hpp"
#include "base/system/file_io.hpp"
#include "base/system/system.hpp"
#include "base/text/escape.hpp"
#include "base/text/units.hpp"

namespace kp::view_check {
namespace {

using Holds = Interval::Holds;

constexpr std::size_t most_rows = 100;
/// A search of more launches than this goes in two steps.
constexpr std::uint64_t most_launches_checked_in_full = 1000;

std::string values_text(Fault fault, std::uint64_t count) {
  if (fault == Fault::nan) return counted(count, "NaN");
  if (fault == Fault::infinity) return counted(count, "infinity", "infinities");
  return counted(count, "value") +
         (fault == Fault::freed ? " from freed memory" : " from uninitialized memory");
}

const char* first_of(Fault fault) {
  if (fault == Fault::nan) return "the first NaN was written by ";
  if (fault == Fault::infinity) return "the first infinity was written by ";
  return fault == Fault::freed ? "freed memory was first used by "
                               : "uninitialized memory was first used by ";
}

std::string writer_text(const Interval& interval) {
  if (interval.holds == Holds::one_launch) return interval.current->text();
  if (interval.holds == Holds::several_launches) {
    const std::uint64_t first = interval.last_checked + 1;
    const std::string last = std::to_string(interval.last_begun);
    return first == interval.last_begun ? "launch " + last + " or the host code around it"
                                        : "one of launches " + std::to_string(first) + " to " +
                                              last + " or the host code around them";
  }
  if (interval.current) return "host code before " + interval.current->text();
  return interval.previous ? "host code after " + interval.previous->text() : "host code";
}

std::string indented_lines(const std::vector<std::string>& lines, const std::string& indent) {
  std::string text;
  for (const std::string& line : lines) text += indent + line + '\n';
  return text;
}

std::string regions_line(const Launch& launch, const std::string& indent) {
  std::string path;
  for (const Region* region = launch.region.get(); region != nullptr; region = region->outer.get())
    path.insert(0, (region->outer ? " > " : "") + printable(region->label));
  return launch.region ? indent + "in region " + path + '\n' : "";
}

std::string view_line(const Finding& finding) {
  return "  View \"" + printable(finding.label) + "\" (" + printable(finding.space) + ", " +
         bytes_text(finding.bytes) + (finding.is_type_guessed ? ", read as " : " of ") +
         (finding.type == ValueType::floats ? "floats" : "doubles") + ") has " +
         values_text(finding.fault, finding.tally.count) +
         (finding.tally.count == 1 ? ", at index " : ", the first at index ") +
         std::to_string(finding.tally.first_index) + '\n';
}

}  // namespace

Report::Report(const Options& options, const CallStacks& stacks, const PoisonSources& sources)
    : options_(options),
      stacks_(stacks),
      sources_(sources),
      heading_(has_launcher() ? "kp: view-check, rank " + std::to_string(launcher_rank()) + ": "
                              : "kp: view-check: "),
      is_rank_(has_launcher()) {}

void Report::add(const std::vector<Finding>& findings, const Interval& interval) {
  for (const Finding& finding : findings) {
    if (!std::exchange(is_printed_[static_cast<std::size_t>(finding.fault)], true))
      write_all(stderr, first_text(finding, interval));
    const auto key = std::make_tuple(finding.label, finding.space, finding.fault);
    if (const auto row = rows_.find(key); row != rows_.end()) {
      std::uint64_t& most = spread_[row->second].most_values;
      most = std::max(most, finding.tally.count);
    } else if (spread_.size() < most_rows) {
      rows_[key] = spread_.size();
      spread_.push_back({finding, writer_text(interval), finding.tally.count});
    } else {
      has_more_rows_ = true;
    }
  }
}

std::string Report::first_text(const Finding& finding, const Interval& interval) const {
  const bool is_host_code = interval.holds == Holds::code_between_launches;
  const SharedLaunch named = is_host_code && !interval.current           ? interval.previous
                             : interval.holds == Holds::several_launches ? nullptr
                                                                         : interval.current;
  const SharedLaunch earlier = is_host_code && interval.current ? interval.previous : nullptr;
  std::vector<std::vector<std::string>> places = stacks_.places(
      {named ? named->stack : "", earlier ? earlier->stack : "", finding.allocation_stack});

  std::string text = heading_ + first_of(finding.fault) + writer_text(interval) + '\n';
  if (named) text += regions_line(*named, "    ") + indented_lines(places[0], "    ");
  if (earlier) {
    text += "  and after " + earlier->text() + '\n' + regions_line(*earlier, "    ") +
            indented_lines(places[1], "    ");
  }
  if (is_host_code)
    text += "  MPI, other libraries' kernels and Kokkos's graphs also count as host code\n";
  if (interval.unfinished)
    text += "  or else by " + interval.unfinished->text() + ", which had not ended\n";
  text += view_line(finding);
  if (!places[2].empty()) places[2][0].insert(0, "allocated ");
  places[2].resize(std::min<std::size_t>(places[2].size(), 2));
  text += indented_lines(places[2], "    ");
  if (finding.fault == Fault::freed || finding.fault == Fault::uninitialized) {
    text += "  That value was computed from " + sources_.describe(finding.tally.first_tag) + '\n';
  } else {
    text += std::string("  If that is on purpose, name the View in ") +
            setting::check_excuse.variable + '\n';
  }
  return interval.holds == Holds::several_launches ? text + narrowing_text(interval) : text;
}

// The next run starts at the last launch that was found clean. If it started just after that one,
// it could not tell the host code between the two from all that came before.
std::string Report::narrowing_text(const Interval& interval) const {
  const std::uint64_t launches = interval.last_begun - interval.last_checked;
  std::uint64_t every = 1;
  while (launches > most_launches_checked_in_full && every * every < launches) every *= 2;
  std::string command = std::string(setting::check_start.variable) + '=' +
                        std::to_string(std::max<std::uint64_t>(interval.last_checked, 1)) + ' ' +
                        setting::check_every.variable + '=' + std::to_string(every);
  if (options_.kernels) command += ' ' + std::string(setting::check_kernels.variable) + '=';
  const std::vector<std::string> arguments = command_line();
  if (is_rank_ || arguments.empty())
    return "  To narrow the search, run the job again with:\n    " + command + '\n';
  command += " kp run -t view-check --";
  for (const std::string& argument : arguments) command += ' ' + printable(shell_word(argument));
  return "  To narrow the search:\n    " + command + '\n';
}

void Report::print_spread() const {
  std::string text = heading_ + "how they spread, View by View:\n";
  for (const Arrival& arrival : spread_) {
    const Finding& first = arrival.finding;
    text += "  \"" + printable(first.label) + "\" (" + printable(first.space) +
            "): " + values_text(first.fault, first.tally.count) + ", by " + arrival.writer;
    if (arrival.most_values > first.tally.count)
      text += "; later up to " + count_text(arrival.most_values);
    text += '\n';
  }
  write_all(stderr, has_more_rows_ ? text + "  and further Views\n" : text);
}

}  // namespace kp::view_check
