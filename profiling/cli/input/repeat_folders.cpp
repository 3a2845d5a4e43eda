#include "cli/input/repeat_folders.hpp"

#include <algorithm>

#include "base/text/strings.hpp"
#include "cli/input/input_files.hpp"

namespace kp {
namespace {

constexpr std::string_view repeat_prefix = "repeat-";

std::optional<long long> repeat_number(const std::filesystem::path& name) {
  const std::string_view text = name.native();
  return starts_with(text, repeat_prefix) ? parse_integer(text.substr(repeat_prefix.size()))
                                          : std::nullopt;
}

}  // namespace

std::string repeat_name(int number) { return std::string(repeat_prefix) + std::to_string(number); }

bool is_repeat_name(const std::filesystem::path& name) { return repeat_number(name).has_value(); }

std::vector<std::filesystem::path> repeat_folders_in(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> folders;
  std::error_code reported_on_reading;
  for (const auto& entry : std::filesystem::directory_iterator(path, reported_on_reading)) {
    if (is_repeat_name(entry.path().filename()) && entry.is_directory())
      folders.push_back(entry.path());
  }
  if (folders.empty() || !input_files_in(path).empty()) return {};
  std::sort(folders.begin(), folders.end(), [](const auto& a, const auto& b) {
    return repeat_number(a.filename()) < repeat_number(b.filename());
  });
  return folders;
}

}  // namespace kp
