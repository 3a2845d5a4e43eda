#include "reader/timer_files.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "formats/dat.hpp"
#include "formats/format_error.hpp"
#include "formats/timer_json.hpp"
#include "model/strings.hpp"

namespace kp {
namespace {

namespace fs = std::filesystem;

/// Enough to tell the formats apart, so that a large foreign file is refused unread.
constexpr std::size_t head_bytes = 256;

class InputFile {
 public:
  explicit InputFile(const fs::path& path) : stream_(path, std::ios::binary) {
    stream_.read(head_.data(), head_bytes);
    if (!stream_.is_open() || stream_.bad()) {
      throw std::system_error(errno, std::generic_category());
    }
    head_.resize(static_cast<std::size_t>(stream_.gcount()));
  }

  const std::string& head() const { return head_; }

  std::string contents() {
    std::ostringstream rest;
    rest << stream_.rdbuf();
    return head_ + rest.str();
  }

 private:
  std::string head_ = std::string(head_bytes, '\0');
  std::ifstream stream_;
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

KernelTable read_table(const fs::path& path) {
  InputFile file(path);
  if (file.head().empty()) throw FormatError("the file is empty");
  if (looks_like_dat(file.head())) return from_dat(file.contents());
  if (looks_like_json_object(file.head())) return from_timer_json(file.contents());
  return from_dat(file.head());  // This says what is wrong with it.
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
  if (is_dat) return has_timer_name || looks_like_dat(InputFile(path).head());
  if (!has_timer_name) return false;
  const std::string head = InputFile(path).head();
  return head.empty() || contains(head, "\"total-app-time\"") ||
         contains(head, "\"kokkos-kernel-data\"");
}

std::vector<fs::path> timer_files_in(const fs::path& folder) {
  std::vector<fs::path> files(naming(folder, [&] { return fs::directory_iterator(folder); }), {});
  const auto is_other = [](const fs::path& path) {
    return !naming(path, [&] { return is_timer_file(path); });
  };
  files.erase(std::remove_if(files.begin(), files.end(), is_other), files.end());
  if (files.empty()) {
    throw std::runtime_error(folder.string() +
                             ": the folder holds no kernel timer's .dat or <host>-<pid>.json file");
  }
  std::sort(files.begin(), files.end());
  return files;
}

/// One process can write `H-P.dat`, `H-P.json` and `H-P-R.json`. The first of them is the best.
bool has_better_twin(const fs::path& path, const std::set<fs::path>& all) {
  const auto stem_without_rank = without_number(path.stem());
  if (path.extension() != ".json" || !stem_without_rank) return false;
  const auto has = [&](const std::string& name) {
    return all.count(path.parent_path() / name) > 0;
  };
  return has(path.stem().string() + ".dat") ||
         (without_number(*stem_without_rank) &&
          (has(*stem_without_rank + ".dat") || has(*stem_without_rank + ".json")));
}

}  // namespace

KernelTable read_timer_files(const std::vector<std::string>& paths) {
  std::vector<fs::path> files;
  for (const std::string& path : paths) {
    std::error_code reported_on_opening;
    if (fs::is_directory(path, reported_on_opening)) {
      const std::vector<fs::path> found = timer_files_in(path);
      files.insert(files.end(), found.begin(), found.end());
    } else {
      files.emplace_back(path);
    }
  }

  const std::set<fs::path> all(files.begin(), files.end());
  KernelTableSum sum;
  for (const fs::path& path : files) {
    if (!has_better_twin(path, all)) sum.add(naming(path, [&] { return read_table(path); }));
  }
  return sum.by_time();
}

}  // namespace kp
