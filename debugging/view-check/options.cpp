#include "view-check/options.hpp"

#include <strings.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <string>

#include "base/settings.hpp"
#include "base/text/strings.hpp"
#include "kp/output.hpp"

namespace kp::view_check {
namespace {

void reject_setting(const Setting& setting, const std::string& value, const std::string& problem) {
  warn(setting.variable + ('=' + value) + ' ' + problem + "; using the default (" +
       std::string(setting.default_text) + ')');
}

std::optional<NamePattern> read_pattern(const Setting& setting) {
  const std::optional<std::string> text = read_text(setting);
  try {
    if (text) return NamePattern(*text, NamePattern::Covers::whole);
  } catch (const std::invalid_argument& error) {
    reject_setting(setting, text.value_or(""),
                   "is not a regular expression: " + std::string(error.what()));
  }
  return std::nullopt;
}

int read_signal(const Setting& setting) {
  const std::string value(trimmed(read_text(setting).value_or("")));
  if (value.empty()) return 0;
  constexpr std::array<std::pair<const char*, int>, 8> signals{{{"ABRT", SIGABRT},
                                                                {"TRAP", SIGTRAP},
                                                                {"STOP", SIGSTOP},
                                                                {"INT", SIGINT},
                                                                {"TERM", SIGTERM},
                                                                {"KILL", SIGKILL},
                                                                {"USR1", SIGUSR1},
                                                                {"USR2", SIGUSR2}}};
  const char* name = value.c_str() + (strncasecmp(value.c_str(), "SIG", 3) == 0 ? 3 : 0);
  std::string names;
  for (const auto& [known, number] : signals) {
    if (strcasecmp(name, known) == 0) return number;
    names += (names.empty() ? "" : ", ") + std::string(known);
  }
  reject_setting(setting, value, "is not one of " + names);
  return 0;
}

std::uint64_t read_launches(const Setting& setting) {
  return static_cast<std::uint64_t>(read_integer(setting, 1).value_or(1));
}

}  // namespace

Options::Options()
    : views(read_pattern(setting::check_views)),
      excused_views(read_pattern(setting::check_excuse)),
      kernels(read_pattern(setting::check_kernels)),
      first_launch(read_launches(setting::check_start)),
      every(read_launches(setting::check_every)),
      poisons(read_switch(setting::check_poison).value_or(true)),
      takes_backtraces(!read_switch(setting::passive).value_or(false)),
      signal(read_signal(setting::check_signal)) {}

bool Options::chooses_view(std::string_view label) const {
  return (!views || views->matches(label).value_or(false)) &&
         !(excused_views && excused_views->matches(label).value_or(false));
}

bool Options::chooses_kernel(std::string_view name) const {
  return !kernels || kernels->matches(name).value_or(false);
}

}  // namespace kp::view_check
