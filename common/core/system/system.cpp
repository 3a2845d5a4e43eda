#include "core/system/system.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <sstream>

#ifdef __APPLE__
#include <sys/sysctl.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace kp {
namespace {

std::vector<std::string> read_words(std::istream& stream) {
  std::vector<std::string> words;
  for (std::string word; std::getline(stream, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace

#ifdef __APPLE__

constexpr std::uint64_t max_rss_units_per_kb = 1024;

std::vector<std::string> command_line() {
  std::array<int, 3> query{CTL_KERN, KERN_PROCARGS2, getpid()};
  std::string bytes(static_cast<std::size_t>(sysconf(_SC_ARG_MAX)), '\0');
  std::size_t size = bytes.size();
  if (sysctl(query.data(), query.size(), bytes.data(), &size, nullptr, 0) != 0) return {};
  // The count of words, the program's path, padding, the words, and then the environment.
  int count = 0;
  std::memcpy(&count, bytes.data(), sizeof count);
  const std::size_t first_word = bytes.find_first_not_of('\0', bytes.find('\0', sizeof count));
  if (first_word >= size) return {};
  std::istringstream stream(bytes.substr(first_word, size - first_word));
  std::vector<std::string> words = read_words(stream);
  words.resize(static_cast<std::size_t>(count));
  return words;
}

#else

constexpr std::uint64_t max_rss_units_per_kb = 1;

std::vector<std::string> command_line() {
  std::ifstream stream("/proc/self/cmdline");
  return read_words(stream);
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

std::uint64_t process_peak_kb() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) / max_rss_units_per_kb;
}

}  // namespace kp
