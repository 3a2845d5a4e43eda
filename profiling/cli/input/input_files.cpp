#include "cli/input/input_files.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <functional>

#include "base/text/strings.hpp"
#include "formats/dat.hpp"
#include "formats/format_error.hpp"
#include "formats/profile_json.hpp"
#include "formats/timer_json.hpp"

namespace kp {
namespace {

namespace fs = std::filesystem;

/// A file or a pipe, of which only the first bytes are read until the rest is asked for. Throws
/// `std::system_error` and `FormatError`.
class InputFile {
 public:
  explicit InputFile(const fs::path& path) : path_(path), stream_(path, std::ios::binary) {
    constexpr std::size_t head_bytes = 256;
    if (!stream_.is_open()) throw std::system_error(errno, std::generic_category());
    read_up_to(head_bytes, head_);
  }

  /// Enough to tell the formats apart, so that a large foreign file is refused unread.
  const std::string& head() const { return head_; }
  /// The whole file, including the head. It may be called only once.
  std::string contents() {
    // A file is held in memory whole, and JSON takes several times its size.
    constexpr std::size_t most_file_gibibytes = 2;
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

template <class Work>
auto with_path_in_errors(const fs::path& path, Work work) {
  try {
    return work();
  } catch (const std::system_error& error) {
    throw std::runtime_error(path.string() + ": " + error.code().message());
  } catch (const FormatError& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
}

/// Makes the spellings of a path equal: with or without `./`, `..` or the working directory.
fs::path normalized_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

bool has_profile_name(const fs::path& path) { return ends_with(path.native(), profile_extension); }

/// A profile may have been renamed, so this also looks into `.json` files, but not into a pipe,
/// which can be read only once.
bool is_profile(const fs::path& path) {
  return has_profile_name(path) || (path.extension() == ".json" && fs::is_regular_file(path) &&
                                    with_path_in_errors(path, [&] {
                                      return contains(InputFile(path).head(), "\"kp-profile\"");
                                    }));
}

/// A merged profile is named like rank 0's files but holds all ranks, so none of those replaces it.
bool is_merged_profile(const fs::path& path) {
  return has_profile_name(path) && with_path_in_errors(path, [&] {
           return contains(InputFile(path).contents(), "\"merged_ranks\":");
         });
}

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

/// One process can write `H-P.kp.json`, `H-P.dat`, `H-P.json` and `H-P-R.json`. Only one may
/// count. Returns the names of the files that count instead of `path`, if they exist.
std::vector<std::string> preferred_files(const fs::path& path, Prefer prefer) {
  const std::string stem = path.stem();
  if (has_profile_name(path)) {
    if (prefer == Prefer::profile) return {};
    const std::string process = path.stem().stem();
    return {process + ".dat", process + ".json"};
  }
  const auto stem_without_rank = without_number(stem);
  if (!stem_without_rank) return {};
  const bool is_json = path.extension() == ".json";
  std::vector<std::string> names;
  if (is_json) names.push_back(stem + ".dat");
  if (prefer == Prefer::profile) names.push_back(stem + std::string(profile_extension));
  // A host's name can end in a number too, so only the contents show that the last is a rank.
  if (is_json && contains(InputFile(path).head(), "\"mpi-rank\"")) {
    for (const std::string_view extension :
         {std::string_view(".dat"), {".json"}, profile_extension}) {
      names.push_back(*stem_without_rank + std::string(extension));
    }
  }
  return names;
}

/// `kp run` gives each of several runs a folder of its own.
std::string hint_at_subfolders(const fs::path& folder) {
  for (const char* name : {"part-1", "repeat-1", "kp-run-1"}) {
    if (fs::is_directory(folder / name))
      return "; name one run's folder, such as " + (folder / name).string();
  }
  return "";
}

/// False for JSON. Throws if the file is neither.
bool holds_dat(const InputFile& file) {
  if (file.head().empty()) throw FormatError("the file is empty");
  const bool starts_object = starts_with(trimmed(without_byte_order_mark(file.head())), "{");
  if (starts_object && !looks_like_dat(file.head())) return false;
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

void add_file(const fs::path& path, KernelTableSum& sum, MergedProcesses& merged,
              bool& has_gpu_estimates) {
  InputFile file(path);
  if (holds_dat(file)) {
    if (!merged.wrote(path)) add_dat(file.contents(), sum);
    return;
  }
  const auto input = read_json(file);
  if (const auto* profile = std::get_if<Profile>(&input)) {
    sum.add(flatten(*profile));
    has_gpu_estimates = has_gpu_estimates || profile->has_gpu_estimates();
  } else if (const auto* job = std::get_if<JobProfile>(&input)) {
    merged.add(path, *job);
    sum.add(flatten(*job));
    has_gpu_estimates = has_gpu_estimates || job->has_gpu_estimates();
  } else if (!merged.wrote(path)) {
    sum.add(std::get<KernelTable>(input));
  }
}

}  // namespace

bool is_input_file(const fs::path& path) {
  return with_path_in_errors(
      path, [&] { return has_profile_name(path) ? !fs::is_directory(path) : is_timer_file(path); });
}

std::vector<fs::path> input_files_in(const fs::path& folder) {
  std::vector<fs::path> files(
      with_path_in_errors(folder, [&] { return fs::directory_iterator(folder); }), {});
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
  for (const fs::path& path : files) all.insert(normalized_path(path));
  const auto has_preferred_file = [&](const fs::path& path) {
    for (const std::string& name :
         with_path_in_errors(path, [&] { return preferred_files(path, prefer); })) {
      if (all.count(normalized_path(path.parent_path() / name)) > 0)
        return !is_merged_profile(path);
    }
    return false;
  };
  files.erase(std::remove_if(files.begin(), files.end(), has_preferred_file), files.end());
  std::stable_partition(files.begin(), files.end(), is_profile);
  return files;
}

void MergedProcesses::add(const fs::path& file, const JobProfile& job) {
  const fs::path folder = normalized_path(file).parent_path();
  for (const RankRow& row : job.ranks) processes_.insert(folder / row.source);
  if (job.ranks.size() < job.rank_count()) whole_folders_.insert(folder);
}

bool MergedProcesses::wrote(const fs::path& timer_file) const {
  if (processes_.empty()) return false;
  const fs::path folder = normalized_path(timer_file).parent_path();
  const std::string stem = timer_file.stem();
  return whole_folders_.count(folder) > 0 || processes_.count(folder / stem) > 0 ||
         processes_.count(folder / stem.substr(0, stem.rfind('-'))) > 0;
}

Input read_input_file(const fs::path& path) {
  return with_path_in_errors(path, [&] {
    InputFile file(path);
    return holds_dat(file) ? from_dat(file.contents()) : read_json(file);
  });
}

InputSum sum_of_input_files(const std::vector<fs::path>& paths) {
  KernelTableSum sum;
  MergedProcesses merged;
  bool has_gpu_estimates = false;
  for (const fs::path& path : paths)
    with_path_in_errors(path, [&] { add_file(path, sum, merged, has_gpu_estimates); });
  return {sum.by_time(), has_gpu_estimates};
}

}  // namespace kp
