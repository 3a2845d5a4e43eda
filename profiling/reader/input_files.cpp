#include "reader/input_files.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <functional>
#include <set>

#include "formats/dat.hpp"
#include "formats/format_error.hpp"
#include "formats/profile_json.hpp"
#include "formats/timer_json.hpp"
#include "text/strings.hpp"

namespace kp {
namespace {

namespace fs = std::filesystem;

/// Enough to tell the formats apart, so that a large foreign file is refused unread.
constexpr std::size_t head_bytes = 256;

/// A file is held in memory whole, and JSON takes several times its size.
constexpr std::size_t most_file_gibibytes = 2;

class InputFile {
 public:
  explicit InputFile(const fs::path& path) : path_(path), stream_(path, std::ios::binary) {
    if (!stream_.is_open()) throw std::system_error(errno, std::generic_category());
    read_up_to(head_bytes, head_);
  }

  const std::string& head() const { return head_; }

  std::string contents() {
    std::error_code has_no_size;  // As a pipe.
    const std::uintmax_t size = fs::file_size(path_, has_no_size);
    std::string bytes = head_;
    for (std::uintmax_t expected = has_no_size ? 0 : size; !stream_.eof(); expected *= 2) {
      expected = std::max<std::uintmax_t>(expected, bytes.size());
      if (expected > most_file_gibibytes << 30U) {
        throw FormatError("the file has over " + std::to_string(most_file_gibibytes) +
                          " GiB, which is more than kp reads");
      }
      read_up_to(expected + 1, bytes);  // The extra byte finds the end.
    }
    return bytes;
  }

 private:
  void read_up_to(std::size_t size, std::string& bytes) {
    const std::size_t start = bytes.size();
    bytes.resize(size);
    stream_.read(&bytes[start], static_cast<std::streamsize>(size - start));
    if (stream_.bad()) throw std::system_error(errno, std::generic_category());
    bytes.resize(start + static_cast<std::size_t>(stream_.gcount()));
  }

  const fs::path& path_;
  std::ifstream stream_;
  std::string head_;
};

/// Runs `work`, and puts the path in front of the message of any failure.
template <class Work>
auto naming(const fs::path& path, Work work) {
  try {
    return work();
  } catch (const std::system_error& error) {
    throw std::runtime_error(path.string() + ": " + error.code().message());
  } catch (const FormatError& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
}

bool has_timer_keys(std::string_view head) {
  return contains(head, "\"total-app-time\"") || contains(head, "\"kokkos-kernel-data\"");
}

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

bool has_profile_name(const fs::path& path) { return ends_with(path.native(), profile_extension); }

/// `name` without a final `-<number>`, or nothing if it has none.
std::optional<std::string> without_number(const std::string& name) {
  const std::size_t dash = name.find_last_not_of("0123456789");
  if (dash == std::string::npos || dash + 1 == name.size() || name[dash] != '-') return {};
  return name.substr(0, dash);
}

/// Output folders also hold the application's own `.dat` files, traces, and kp_json_writer's sums.
bool is_timer_file(const fs::path& path) {
  const bool is_dat = path.extension() == ".dat";
  if ((!is_dat && path.extension() != ".json") || fs::is_directory(path)) return false;
  const bool has_timer_name = without_number(path.stem()).has_value();
  if (is_dat) {
    const std::string head = InputFile(path).head();
    return looks_like_dat(head) || (has_timer_name && head.empty());
  }
  if (!has_timer_name) return false;
  const std::string head = InputFile(path).head();
  return head.empty() || has_timer_keys(head);
}

/// One process can write `H-P.kp.json`, `H-P.dat`, `H-P.json` and `H-P-R.json`. Of the timer's
/// three, the first is the best.
std::vector<std::string> better_twins(const fs::path& path, Prefer prefer) {
  const std::string stem = path.stem();
  if (has_profile_name(path)) {
    if (prefer == Prefer::profile) return {};
    const std::string process = path.stem().stem();
    return {process + ".dat", process + ".json"};
  }
  const auto stem_without_rank = without_number(stem);
  if (!stem_without_rank) return {};
  const bool is_json = path.extension() == ".json";
  std::vector<std::string> twins;
  if (is_json) twins.push_back(stem + ".dat");
  if (prefer == Prefer::profile) twins.push_back(stem + std::string(profile_extension));
  // A host's name can end in a number too, so only the contents show that the last is a rank.
  if (is_json && contains(InputFile(path).head(), "\"mpi-rank\"")) {
    for (const std::string_view extension :
         {std::string_view(".dat"), {".json"}, profile_extension}) {
      twins.push_back(*stem_without_rank + std::string(extension));
    }
  }
  return twins;
}

/// `kp run` gives each of several runs a folder of its own.
std::string hint_at_subfolders(const fs::path& folder) {
  for (const char* name : {"part-1", "kp-run-1"}) {
    if (fs::is_directory(folder / name))
      return "; name one run's folder, such as " + (folder / name).string();
  }
  return "";
}

}  // namespace

bool is_input_file(const fs::path& path) {
  return naming(
      path, [&] { return has_profile_name(path) ? !fs::is_directory(path) : is_timer_file(path); });
}

std::vector<fs::path> input_files_in(const fs::path& folder) {
  std::vector<fs::path> files(naming(folder, [&] { return fs::directory_iterator(folder); }), {});
  files.erase(std::remove_if(files.begin(), files.end(), std::not_fn(is_input_file)), files.end());
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<fs::path> find_input_files(const std::vector<std::string>& paths, Prefer prefer) {
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    std::error_code reported_on_opening;
    if (!fs::is_directory(path, reported_on_opening)) {
      files.emplace_back(path);
      continue;
    }
    const std::vector<fs::path> found = input_files_in(path);
    if (found.empty()) {
      throw std::runtime_error(path +
                               ": the folder holds no .kp.json profile, and no kernel timer's .dat "
                               "or <host>-<pid>.json file" +
                               hint_at_subfolders(path));
    }
    files.insert(files.end(), found.begin(), found.end());
  }

  std::set<fs::path> all;
  for (const fs::path& path : files) all.insert(path.lexically_normal());
  const auto has_better_twin = [&](const fs::path& path) {
    const std::vector<std::string> twins = naming(path, [&] { return better_twins(path, prefer); });
    return std::any_of(twins.begin(), twins.end(), [&](const std::string& name) {
      return all.count((path.parent_path() / name).lexically_normal()) > 0;
    });
  };
  files.erase(std::remove_if(files.begin(), files.end(), has_better_twin), files.end());
  return files;
}

std::variant<Profile, KernelTable> read_input_file(const fs::path& path) {
  return naming(path, [&] {
    InputFile file(path);
    return holds_dat(file) ? from_dat(file.contents()) : read_json(file);
  });
}

void add_input_file(const fs::path& path, KernelTableSum& sum) {
  naming(path, [&] {
    InputFile file(path);
    if (holds_dat(file)) return add_dat(file.contents(), sum);
    auto input = read_json(file);
    if (const auto* profile = std::get_if<Profile>(&input)) input = flatten(*profile);
    sum.add(std::get<KernelTable>(input));
  });
}

}  // namespace kp
