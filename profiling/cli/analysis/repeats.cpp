#include "cli/analysis/repeats.hpp"

#include <stdexcept>

#include "base/tags.hpp"
#include "base/text/format.hpp"
#include "base/text/units.hpp"
#include "kokkos/metadata.hpp"

namespace kp {
namespace {

/// Null if nothing does.
const char* what_sets_apart(const Summary& a, const Summary& b) {
  if (a.rank_count() != b.rank_count()) return "their ranks";
  if (a.hardware.threads != b.hardware.threads) return "their threads";
  if (a.timing != b.timing) return "how they were timed";
  return tags_of(a) != tags_of(b) ? "their tags" : nullptr;
}

}  // namespace

Repeats::Repeats(std::vector<Summary> runs, std::vector<LeftOutRepeat> left_out)
    : runs_(std::move(runs)), left_out_(std::move(left_out)) {
  for (const Summary& run : runs_) {
    if (const char* difference = what_sets_apart(run, runs_.front()))
      throw std::runtime_error(std::string("these are no repeats: they differ in ") + difference);
  }
  const auto fastest = std::min_element(
      runs_.begin(), runs_.end(),
      [](const Summary& a, const Summary& b) { return a.run_seconds.max < b.run_seconds.max; });
  if (fastest != runs_.begin()) std::iter_swap(runs_.begin(), fastest);
}

std::vector<std::string> Repeats::warnings() const {
  std::vector<std::string> warnings = fastest().warnings;
  for (const auto& [name, reason] : left_out_)
    warnings.push_back(formatted("{} {}, and is left out.", name, reason));
  if (later_run_)
    warnings.push_back("There is another run in " + *later_run_ + ", which is not read.");
  if (std::any_of(runs_.begin(), runs_.end(), [&](const Summary& run) {
        return comparable_command(run) != comparable_command(fastest());
      }))
    warnings.emplace_back("The repeats' commands differ, so the fastest may have done less work.");
  std::uint64_t fewest = UINT64_MAX;
  std::uint64_t most = 0;
  for (const Summary& run : runs_) {
    const std::uint64_t launches = Totals(run).launches;
    fewest = std::min(fewest, launches);
    most = std::max(most, launches);
  }
  if (most - fewest > most / 20) {
    warnings.push_back(formatted(
        "The repeats launched from {} to {} kernels, so the fastest may have done less work.",
        count_text(fewest), count_text(most)));
  }
  return warnings;
}

std::map<std::string, std::string> tags_of(const Summary& run) {
  std::map<std::string, std::string> tags;
  for (const auto& [key, value] : run.run.metadata) {
    if (starts_with(key, tag_prefix)) tags[key.substr(tag_prefix.size())] = value;
  }
  return tags;
}

std::vector<std::string> comparable_command(const Summary& run) {
  std::vector<std::string> words = run.run.command;
  if (!words.empty()) words[0].erase(0, words[0].rfind('/') + 1);
  return words;
}

std::string back_end_of(const Summary& run) {
  const auto device = run.run.metadata.find(default_device_key);
  return device == run.run.metadata.end() ? "" : back_end_name(device->second);
}

double core_wait_share(const Summary& run) {
  return std::min(1.0, ratio(run.accounting.core_wait_seconds, run.seconds));
}

}  // namespace kp
