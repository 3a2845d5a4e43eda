// Reads settings from the environment. An empty value counts as unset. So does a bad one, after a
// warning that names the variable and its default.
#pragma once

#include <climits>
#include <optional>
#include <string>
#include <string_view>

#include "base/setting_table.hpp"
#include "kp/api.hpp"

namespace kp {

/// `getenv` on kp's thread would race with the application's `setenv`. So background work sees the
/// settings as they were when one of the application's threads last called this. It does not
/// allocate, and a signal handler may call it.
void remember_settings();

/// Whether the variable exists, even with an empty value.
KP_API bool is_set(const Setting& setting);

KP_API std::optional<std::string> read_text(const Setting& setting);

/// `on`, `true`, `yes` or a non-zero integer; `off`, `false`, `no` or 0. In any letter case.
KP_API std::optional<bool> read_switch(const Setting& setting);

KP_API std::optional<long long> read_integer(const Setting& setting, long long least = LLONG_MIN);

KP_API std::optional<double> read_number(const Setting& setting, long long least = LLONG_MIN);

/// The lines of help on the settings of `tool`; if that is empty, on those for all tools.
std::string settings_help(std::string_view tool);

}  // namespace kp
