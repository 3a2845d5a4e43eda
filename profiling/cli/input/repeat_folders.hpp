// How a folder of repeats is laid out: `repeat-1`, `repeat-2` and so on each hold one run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kp {

/// A program that fails can still leave a whole profile, whose short time would pass any gate. So
/// `kp run` leaves an empty file of this name beside it.
constexpr const char* failed_repeat_mark = "failed";

/// Of the folder that `kp run` makes if it is given none, or one that is taken.
inline std::string numbered_run_name(int number) { return "kp-run-" + std::to_string(number); }

std::string repeat_name(int number);
bool is_repeat_name(const std::filesystem::path& name);

/// In order of their numbers. None if `path` is no folder, or holds a run's files itself.
std::vector<std::filesystem::path> repeat_folders_in(const std::filesystem::path& path);

}  // namespace kp
