#include "base/system/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>

#ifdef __APPLE__
#include <sys/sysctl.h>
#endif
#ifdef __GLIBC__
#include <link.h>
#include <malloc.h>
#endif

#include "base/no_cancellation.hpp"

namespace kp {
namespace {

std::vector<std::string> read_arguments(std::istream& stream) {
  std::vector<std::string> arguments;
  for (std::string argument; std::getline(stream, argument, '\0');) arguments.push_back(argument);
  return arguments;
}

/// Not through stdio: a thread that waits in a signal handler may hold glibc's lock on all streams.
std::optional<std::uint64_t> status_peak_kb() {
  const NoCancellation no_cancellation;
  std::array<char, 4096> status{};
  const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  const bool was_read = read(file, status.data(), status.size() - 1) > 0;
  close(file);
  constexpr std::string_view key = "VmHWM:";
  const char* line = was_read ? std::strstr(status.data(), key.data()) : nullptr;
  if (line == nullptr) return std::nullopt;
  return std::strtoull(line + key.size(), nullptr, 10);
}

}  // namespace

#ifdef __APPLE__

constexpr std::uint64_t max_rss_units_per_kb = 1024;

std::vector<std::string> command_line() {
  std::array<int, 3> query{CTL_KERN, KERN_PROCARGS2, getpid()};
  std::string bytes(static_cast<std::size_t>(sysconf(_SC_ARG_MAX)), '\0');
  std::size_t size = bytes.size();
  if (sysctl(query.data(), query.size(), bytes.data(), &size, nullptr, 0) != 0) return {};
  // The count of arguments, the program's path, padding, the arguments, and then the environment.
  int count = 0;
  std::memcpy(&count, bytes.data(), sizeof count);
  const std::size_t first_argument = bytes.find_first_not_of('\0', bytes.find('\0', sizeof count));
  if (first_argument >= size) return {};
  std::istringstream stream(bytes.substr(first_argument, size - first_argument));
  std::vector<std::string> arguments = read_arguments(stream);
  arguments.resize(static_cast<std::size_t>(count));
  return arguments;
}

#else

constexpr std::uint64_t max_rss_units_per_kb = 1;

std::vector<std::string> command_line() {
  std::ifstream stream("/proc/self/cmdline");
  return read_arguments(stream);
}

#endif

void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

std::string host_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

const void* library_of(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) != 0 ? library.dli_fbase : nullptr;
}

bool is_static_program() {
#ifdef __GLIBC__
  return _r_debug.r_version == 0;  // We were given a copy of the dynamic loader that never ran.
#else
  return false;
#endif
}

// On Linux, `ru_maxrss` starts at the peak of whatever ran before `exec`, such as a large Python
// driver. `VmHWM` does not, but is far slower to read. So it is read only while it is the lower of
// the two, and only after a page fault, without which a process hardly grows.
std::uint64_t process_peak_kb() {
  static std::atomic<bool> is_inherited{true};
  static std::atomic<long> faults_at_reading{-1};
  static std::atomic<std::uint64_t> own_kb{0};

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const std::uint64_t kb = static_cast<std::uint64_t>(usage.ru_maxrss) / max_rss_units_per_kb;
  if (!is_inherited) return kb;
  const long faults = usage.ru_minflt + usage.ru_majflt;
  if (faults != faults_at_reading) {
    own_kb = status_peak_kb().value_or(kb);
    faults_at_reading = faults;
    is_inherited = own_kb < kb;
  }
  return own_kb;
}

}  // namespace kp
