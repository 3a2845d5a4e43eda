#include "stand_in.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "kp/api.hpp"

namespace kp::stand_in {
namespace {

// As in a real library, these are gone once the process exits.
std::mutex ranges_mutex;
std::map<std::uint64_t, std::string> running_ranges;
std::uint64_t last_range = 1000;
thread_local std::vector<std::string> pushed_ranges;

}  // namespace

void note(const std::string& call) {
  Dl_info library{};
  dladdr(&last_range, &library);
  const std::string name = std::strrchr(library.dli_fname, '/') + 1;
  std::FILE* log = std::fopen((name + ".log").c_str(), "a");
  std::fputs((call + '\n').c_str(), log);
  std::fclose(log);
}

int push(const char* name) {
  note("push " + pushed_ranges.emplace_back(name));
  return static_cast<int>(pushed_ranges.size()) - 1;
}

int pop() {
  note(pushed_ranges.empty() ? "pop of nothing" : "pop " + pushed_ranges.back());
  if (pushed_ranges.empty()) return -1;
  pushed_ranges.pop_back();
  return static_cast<int>(pushed_ranges.size());
}

std::uint64_t start(const char* name) {
  const std::lock_guard lock(ranges_mutex);
  note("start " + (running_ranges[++last_range] = name));
  return last_range;
}

void stop(std::uint64_t range) {
  const std::lock_guard lock(ranges_mutex);
  const auto running = running_ranges.extract(range);
  note(running ? "stop " + running.mapped() : "stop of nothing");
}

void mark(const char* name) { note(std::string("mark ") + name); }

// ROCTx and the CUDA driver, whose interfaces are plain functions.
extern "C" {

KP_API int roctxRangePushA(const char* name) { return push(name); }
KP_API int roctxRangePop() { return pop(); }
KP_API std::uint64_t roctxRangeStartA(const char* name) { return start(name); }
KP_API void roctxRangeStop(std::uint64_t range) { stop(range); }
KP_API void roctxMarkA(const char* name) { mark(name); }

KP_API int cuProfilerStart() {
  note("on");
  return std::getenv("STAND_IN_HAS_NO_CONTEXT") != nullptr ? 201 : 0;
}

KP_API int cuProfilerStop() {
  note("off");
  return 0;
}

}  // extern "C"

}  // namespace kp::stand_in
