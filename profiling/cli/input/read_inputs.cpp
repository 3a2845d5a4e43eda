#include "cli/input/read_inputs.hpp"

#include "cli/input/input_file.hpp"
#include "formats/dat.hpp"
#include "formats/profile_json.hpp"
#include "formats/timer_json.hpp"

namespace kp {
namespace {

/// False for JSON. Throws if the file is neither.
bool holds_dat(const InputFile& file) {
  if (file.head().empty()) throw FormatError("the file is empty");
  if (!looks_like_dat(file.head()) && looks_like_json_object(file.head())) return false;
  check_start_of_dat(file.head());
  return true;
}

Input read_json(InputFile& file) {
  const std::string text = file.contents();
  if (!has_timer_keys(file.head())) {
    if (auto stored = read_stored_profile(text))
      return std::visit([](auto& profile) { return Input(std::move(profile)); }, *stored);
  }
  return from_timer_json(text);
}

void add_file(const std::filesystem::path& path, KernelTableSum& sum, MergedProcesses& merged) {
  InputFile file(path);
  if (holds_dat(file)) {
    if (!merged.wrote(path)) add_dat(file.contents(), sum);
    return;
  }
  const auto input = read_json(file);
  if (const auto* profile = std::get_if<Profile>(&input)) {
    sum.add(flatten(*profile));
  } else if (const auto* job = std::get_if<JobProfile>(&input)) {
    merged.add(path, *job);
    sum.add(flatten(*job));
  } else if (!merged.wrote(path)) {
    sum.add(std::get<KernelTable>(input));
  }
}

}  // namespace

Input read_input_file(const std::filesystem::path& path) {
  return with_path_in_errors(path, [&] {
    InputFile file(path);
    return holds_dat(file) ? from_dat(file.contents()) : read_json(file);
  });
}

KernelTable sum_of_input_files(const std::vector<std::filesystem::path>& paths) {
  KernelTableSum sum;
  MergedProcesses merged;
  for (const std::filesystem::path& path : paths)
    with_path_in_errors(path, [&] { add_file(path, sum, merged); });
  return sum.by_time();
}

}  // namespace kp
