#include "cli/symbols/stored_lines.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "base/system/file_identity.hpp"
#include "cli/input/input_files.hpp"
#include "formats/code_json.hpp"

namespace kp {
namespace {

namespace fs = std::filesystem;

void check_call(bool succeeded) {
  if (!succeeded) throw std::runtime_error(std::generic_category().message(errno));
}

struct stat status_of(const fs::path& file) {
  struct stat status {};
  check_call(stat(file.c_str(), &status) == 0);
  return status;
}

/// A file beside `file` that takes its place, or else is removed.
class Replacement {
 public:
  explicit Replacement(const fs::path& file)
      : file_(file), path_(file.native() + ".XXXXXX"), descriptor_(mkstemp(path_.data())) {
    check_call(descriptor_ >= 0);
  }
  ~Replacement() {
    close(descriptor_);
    if (!path_.empty()) unlink(path_.c_str());
  }
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  void write_all(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t written = write(descriptor_, text.data(), text.size());
      check_call(written > 0);
      text.remove_prefix(static_cast<std::size_t>(written));
    }
    check_call(fsync(descriptor_) == 0);  // A network file system reports a full quota only now.
  }

  /// A job that still runs may have written a newer profile since the file had the status `read`.
  void take_place(const struct stat& read) {
    [[maybe_unused]] const int not_permitted = fchown(descriptor_, read.st_uid, read.st_gid);
    fchmod(descriptor_, read.st_mode & 0777U);  // Some file systems have no modes.
    const struct stat now = status_of(file_);
    if (now.st_ino != read.st_ino || identity_from_status(now) != identity_from_status(read))
      throw std::runtime_error("it was changed meanwhile");
    check_call(rename(path_.c_str(), file_.c_str()) == 0);
    path_.clear();
  }

 private:
  fs::path file_;
  std::string path_;
  int descriptor_;
};

std::string contents_of(const fs::path& file, const struct stat& status) {
  std::string text(static_cast<std::size_t>(status.st_size), '\0');
  std::ifstream stream(file, std::ios::binary);
  check_call(stream.read(text.data(), status.st_size).good());
  return text;
}

}  // namespace

std::size_t store_lines(const fs::path& file, const std::function<void(Measurements&)>& add_lines) {
  struct stat status {};
  if (stat(file.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
    throw std::runtime_error(file.string() + ": source lines can be stored only in a regular file");
  Input input = read_input_file(file);
  Measurements* profile = std::get_if<Profile>(&input);
  if (profile == nullptr) profile = std::get_if<JobProfile>(&input);
  if (profile == nullptr) return 0;

  const SourceLines before = profile->code.lines;
  add_lines(*profile);
  const SourceLines& after = profile->code.lines;
  if (after.size() == before.size()) return 0;
  try {
    check_call(access(file.c_str(), W_OK) == 0);  // A rename would not ask.
    Replacement replacement(fs::canonical(file));
    replacement.write_all(with_source_lines(contents_of(file, status), before, after));
    replacement.take_place(status);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(file.string() + ": its source lines were not stored: " + error.what());
  }
  return after.size() - before.size();
}

}  // namespace kp
