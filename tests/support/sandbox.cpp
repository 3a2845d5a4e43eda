#include "support/sandbox.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/perf_event.h>
#include <sys/syscall.h>
#endif

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "base/text/strings.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): not on every system

namespace kp::test {
namespace {

namespace fs = std::filesystem;

void clear_settings() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    for (const char* prefix : {"KOKKOS", "OMPI_COMM", "PMI", "PALS_", "FLUX_", "SLURM_", "MV2_COMM",
                               "MVP_COMM", "JSM_", "ALPS_"}) {
      if (starts_with(*entry, prefix)) names.emplace_back(split(*entry, '=').front());
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

void redirect(int descriptor, const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
  dup2(file, descriptor);
  close(file);
}

int wait_for(pid_t child) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(child, SIGKILL);
      waitpid(child, &status, 0);
      throw std::runtime_error("the process hung");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/// An exception must end the child, not return it to the test framework.
[[noreturn]] void run_and_exit(const std::function<void()>& main) noexcept {
  main();
  std::exit(0);
}

}  // namespace

bool has_perf_events() {
#ifdef __linux__
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_TASK_CLOCK;
  event.exclude_kernel = 1;
  event.disabled = 1;
  return close(static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0))) == 0;
#else
  return false;
#endif
}

Sandbox::Sandbox() : root_(fs::canonical(fs::temp_directory_path()) / "kp-test-XXXXXX") {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot create " + root_);
  fs::create_directory(root_ + "/work");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

Outcome Sandbox::fork(const Environment& environment, const std::function<void()>& main) const {
  static const bool lacks_perf = !has_perf_events();
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child == 0) {
    clear_settings();
    if (lacks_perf) setenv("KOKKOS_TOOLS_HOST_SAMPLES", "off", 1);  // Else each profile warns.
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    fs::current_path(path());
    redirect(STDOUT_FILENO, root_ + "/out");
    redirect(STDERR_FILENO, root_ + "/err");
    run_and_exit(main);
  }
  const int status = wait_for(child);
  return {status, read_file(root_ + "/out"), read_file(root_ + "/err")};
}

Outcome Sandbox::run(const std::vector<std::string>& command,
                     const Environment& environment) const {
  return fork(environment, [&] {
    std::vector<char*> words(command.size() + 1);
    std::transform(command.begin(), command.end(), words.begin(),
                   [](const std::string& word) { return const_cast<char*>(word.c_str()); });
    execvp(words.front(), words.data());
    std::perror(words.front());
    _exit(127);
  });
}

std::string Sandbox::path(const std::string& name) const {
  return root_ + "/work" + (name == "." ? "" : '/' + name);
}

std::vector<std::string> Sandbox::files(const std::string& suffix) const {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(path())) {
    const std::string name = entry.path().lexically_relative(path());
    if (!entry.is_directory() && ends_with(name, suffix)) names.push_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string Sandbox::read(const std::string& suffix) const {
  const std::vector<std::string> names = files(suffix);
  if (names.size() != 1) {
    throw std::runtime_error(std::to_string(names.size()) + " files end in " + suffix);
  }
  return read_file(path(names.front()));
}

void Sandbox::write(const std::string& name, const std::string& contents) const {
  fs::create_directories(fs::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << contents;
}

bool has_sanitizer() { return dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path") != nullptr; }

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

}  // namespace kp::test
