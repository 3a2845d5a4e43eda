#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace kp::test {

using Environment = std::map<std::string, std::string>;

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// An empty working directory, in which a test runs processes of its own. Tools keep their state
/// for good, so every run needs a new process.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  /// Runs `main` in a child, which then exits normally. The child has `environment` on top of ours,
  /// less any setting for Kokkos or a launcher. One that hangs is killed, and fails the test.
  Outcome fork(const Environment& environment, const std::function<void()>& main) const;
  /// As `fork`, for a program.
  Outcome run(const std::vector<std::string>& command, const Environment& environment = {}) const;

  /// Absolute.
  std::string path(const std::string& name = ".") const;
  /// The names, relative and sorted, of the files at any depth that end in `suffix`.
  std::vector<std::string> files(const std::string& suffix = "") const;
  /// The contents of the one file that ends in `suffix`. Throws if there is not exactly one.
  std::string read(const std::string& suffix) const;
  void write(const std::string& name, const std::string& contents) const;

 private:
  std::string root_;
};

/// The built library `libkp_<name>`, such as `tool("kernel_timer")`.
std::string tool(const std::string& name);
/// Those libraries, as a `;` list.
std::string tools(const std::vector<std::string>& names);
/// The libraries of all tools that were built, sorted.
std::vector<std::string> built_tools();
/// As `tool`, for a library that only tests use.
std::string test_tool(const std::string& name);
/// Whether the build is for another processor, and runs on `CMAKE_CROSSCOMPILING_EMULATOR`.
bool is_emulated();
/// Whether this process runs under a sanitizer, which has its own heap and signal handlers.
bool has_sanitizer();
/// Whether the system lets a process sample itself. Containers and emulators often do not.
bool has_perf_events();
/// A built program or, under an emulator, a script that starts it.
std::string program(const std::string& name);
/// As `program`, for one that only tests use.
std::string test_program(const std::string& name);
/// A file of the build tree.
std::string build_path(const std::string& name);
/// A file of the source tree.
std::string source_path(const std::string& name);

std::string read_file(const std::string& path);
/// The contents of an output of upstream's in `tests/data/upstream`.
std::string upstream_sample(const std::string& name);

}  // namespace kp::test
