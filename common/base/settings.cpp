#include "base/settings.hpp"

#include <strings.h>

#include <atomic>
#include <cstdlib>

#include "base/process_state.hpp"
#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

/// In the order of `setting::all`. The C library never frees a value that `setenv` has replaced.
std::array<std::atomic<const char*>, setting::all.size()> remembered_values{};

const char* value_of(const Setting& setting) {
  if (!is_background_work()) return std::getenv(setting.variable);
  for (std::size_t index = 0; index < setting::all.size(); ++index) {
    if (std::string_view(setting::all[index].variable) == setting.variable)
      return remembered_values[index];
  }
  return nullptr;
}

std::nullopt_t reject(const Setting& setting, std::string_view value, std::string_view expected) {
  warn(formatted("{}={} is not {}; using the default ({})", setting.variable, value, expected,
                 setting.default_text));
  return std::nullopt;
}

/// A job script can leave blanks or a carriage return around a value.
std::string read_trimmed(const Setting& setting) {
  return std::string(trimmed(read_text(setting).value_or("")));
}

}  // namespace

void remember_settings() {
  for (std::size_t index = 0; index < setting::all.size(); ++index)
    remembered_values[index] = std::getenv(setting::all[index].variable);
}

bool is_set(const Setting& setting) { return value_of(setting) != nullptr; }

std::optional<std::string> read_text(const Setting& setting) {
  const char* value = value_of(setting);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<bool> read_switch(const Setting& setting) {
  const std::string value = read_trimmed(setting);
  if (value.empty()) return std::nullopt;
  for (const char* word : {"on", "true", "yes"}) {
    if (strcasecmp(value.c_str(), word) == 0) return true;
  }
  for (const char* word : {"off", "false", "no"}) {
    if (strcasecmp(value.c_str(), word) == 0) return false;
  }
  if (const auto number = parse_integer(value)) return *number != 0;
  return reject(setting, value, "on, off, true, false, yes, no or an integer");
}

std::optional<long long> read_integer(const Setting& setting, long long least) {
  const std::string value = read_trimmed(setting);
  const std::optional<long long> number = parse_integer(value);
  if (value.empty() || (number && *number >= least)) return number;
  return reject(setting, value, number ? formatted("{} or more", least) : "an integer");
}

std::optional<double> read_number(const Setting& setting, long long least) {
  const std::string value = read_trimmed(setting);
  const std::optional<double> number = parse_number(value);
  if (value.empty() || (number && *number >= static_cast<double>(least))) return number;
  return reject(setting, value, number ? formatted("{} or more", least) : "a number");
}

std::string settings_help(std::string_view tool) {
  std::string help;
  for (const Setting& setting : setting::all) {
    if (setting.tool != tool) continue;
    help += formatted("  {}\n      {}. Default: {}.\n", setting.variable, setting.meaning,
                      setting.default_text);
  }
  return help;
}

}  // namespace kp
