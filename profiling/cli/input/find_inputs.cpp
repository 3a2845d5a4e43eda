#include "cli/input/find_inputs.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "base/text/strings.hpp"
#include "cli/input/input_file.hpp"
#include "formats/dat.hpp"
#include "formats/profile_json.hpp"
#include "formats/timer_json.hpp"

namespace kp {
namespace {

namespace fs = std::filesystem;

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
  for (const char* name : {"part-1", "kp-run-1"}) {
    if (fs::is_directory(folder / name))
      return "; name one run's folder, such as " + (folder / name).string();
  }
  return "";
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
    const std::vector<std::string> names =
        with_path_in_errors(path, [&] { return preferred_files(path, prefer); });
    return std::any_of(names.begin(), names.end(),
                       [&](const std::string& name) {
                         return all.count(normalized_path(path.parent_path() / name)) > 0;
                       }) &&
           !is_merged_profile(path);
  };
  files.erase(std::remove_if(files.begin(), files.end(), has_preferred_file), files.end());
  std::stable_partition(files.begin(), files.end(), is_profile);
  return files;
}

}  // namespace kp
