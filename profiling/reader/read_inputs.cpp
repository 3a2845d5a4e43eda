#include "reader/read_inputs.hpp"

#include "formats/dat.hpp"
#include "formats/profile_json.hpp"
#include "formats/timer_json.hpp"
#include "reader/input_file.hpp"

namespace kp {
namespace {

/// Throws if it is no JSON either.
bool holds_dat(const InputFile& file) {
  if (file.head().empty()) throw FormatError("the file is empty");
  if (!looks_like_dat(file.head()) && looks_like_json_object(file.head())) return false;
  check_start_of_dat(file.head());
  return true;
}

std::variant<Profile, KernelTable> read_json(InputFile& file) {
  const std::string text = file.contents();
  if (!has_timer_keys(file.head())) {
    if (auto profile = from_profile_json(text)) return std::move(*profile);
  }
  return from_timer_json(text);
}

}  // namespace

std::variant<Profile, KernelTable> read_input_file(const std::filesystem::path& path) {
  return with_path_in_errors(path, [&] {
    InputFile file(path);
    return holds_dat(file) ? from_dat(file.contents()) : read_json(file);
  });
}

void add_input_file(const std::filesystem::path& path, KernelTableSum& sum) {
  with_path_in_errors(path, [&] {
    InputFile file(path);
    if (holds_dat(file)) return add_dat(file.contents(), sum);
    auto input = read_json(file);
    if (const auto* profile = std::get_if<Profile>(&input)) input = flatten(*profile);
    sum.add(std::get<KernelTable>(input));
  });
}

}  // namespace kp
