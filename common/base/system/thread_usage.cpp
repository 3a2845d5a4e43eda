#include "base/system/thread_usage.hpp"

#ifdef __linux__

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/no_cancellation.hpp"
#include "base/text/format.hpp"
#include "base/text/strings.hpp"

namespace kp {
namespace {

/// Fails once the thread has ended.
std::optional<std::uint64_t> cpu_ns_by(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return std::nullopt;
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
         static_cast<std::uint64_t>(time.tv_nsec);
}

/// How long the thread has waited in the scheduler's queues. 0 if the kernel does not say.
std::uint64_t queued_ns_of(long thread) {
  const NoCancellation no_cancellation;
  const int file =
      open(formatted("/proc/self/task/{}/schedstat", thread).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  std::array<char, 128> text{};
  const ssize_t bytes = read(file, text.data(), text.size() - 1);
  close(file);
  const std::vector<std::string_view> numbers = split(bytes > 0 ? text.data() : "", ' ');
  return static_cast<std::uint64_t>(numbers.size() > 1 ? parse_integer(numbers[1]).value_or(0) : 0);
}

}  // namespace

std::optional<ThreadUsage> ThreadUsage::start(std::uint64_t now_ns) {
  ThreadUsage usage;
  if (pthread_getcpuclockid(usage.thread_, &usage.clock_) != 0) return std::nullopt;
  usage.id_ = syscall(SYS_gettid);
  usage.wall_ns_ = now_ns;
  usage.cpu_ns_ = cpu_ns_by(usage.clock_).value_or(0);
  usage.waiting_part_of(0);  // Reads the counts so far.
  return usage;
}

ThreadUsage::Gap ThreadUsage::take(std::uint64_t now_ns) {
  const std::optional<std::uint64_t> cpu_ns = cpu_ns_by(clock_);
  if (!cpu_ns || now_ns < wall_ns_) return {};
  const std::uint64_t passed = now_ns - std::exchange(wall_ns_, now_ns);
  const std::uint64_t ran = *cpu_ns - std::exchange(cpu_ns_, *cpu_ns);
  // The two clocks are not read at once, and NTP bends the rate of only one.
  if (passed < ran + 5000 + passed / 1000) return {};
  const std::uint64_t waiting = waiting_part_of(passed - ran);
  return {passed - ran - waiting, waiting};
}

/// The counts of context switches mostly tell, and cost a tenth of what the scheduler's file does.
std::uint64_t ThreadUsage::waiting_part_of(std::uint64_t gap_ns) {
  bool has_blocked = true;
  if (rusage usage{}; pthread_self() == thread_ && getrusage(RUSAGE_THREAD, &usage) == 0) {
    has_blocked = std::exchange(voluntary_switches_, usage.ru_nvcsw) != usage.ru_nvcsw;
    if (std::exchange(preemptions_, usage.ru_nivcsw) == usage.ru_nivcsw)
      return has_blocked ? 0 : gap_ns;  // With no switch at all, a hypervisor took the core.
  }
  const std::uint64_t queued = std::max(queued_ns_, queued_ns_of(id_));
  const std::uint64_t newly_queued = queued - std::exchange(queued_ns_, queued);
  return has_blocked ? std::min(gap_ns, newly_queued) : gap_ns;
}

}  // namespace kp

#else

namespace kp {

std::optional<ThreadUsage> ThreadUsage::start(std::uint64_t /*now_ns*/) { return std::nullopt; }
ThreadUsage::Gap ThreadUsage::take(std::uint64_t /*now_ns*/) { return {}; }

}  // namespace kp

#endif
