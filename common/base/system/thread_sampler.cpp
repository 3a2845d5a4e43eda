#include "base/system/thread_sampler.hpp"

#include <stdexcept>

#include "base/system/in_handler.hpp"

#if KP_CAN_SAVE_INSIDE_HANDLER

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <string>
#include <system_error>

namespace kp {
namespace {

class PerfSampler final : public ThreadSampler {
 public:
  explicit PerfSampler(std::chrono::nanoseconds period) {
    // Without privilege there are no samples of the time in system calls and page faults.
    int file = open_event(period, /*with_kernel=*/true);
    if (file < 0) file = open_event(period, /*with_kernel=*/false);
    if (file < 0) throw std::system_error(errno, std::generic_category(), "perf_event_open");
    void* pages = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    const int error = errno;
    close(file);  // The mapping keeps the event alive.
    if (pages == MAP_FAILED)
      throw std::system_error(error, std::generic_category(), "mapping perf's buffer");
    header_ = static_cast<perf_event_mmap_page*>(pages);
  }
  ~PerfSampler() override { munmap(header_, mapped_bytes_); }
  PerfSampler(const PerfSampler&) = delete;
  PerfSampler& operator=(const PerfSampler&) = delete;

  const std::atomic<std::uint64_t>& progress() const override {
    const void* head = &header_->data_head;
    return *static_cast<const std::atomic<std::uint64_t>*>(head);
  }
  bool sees_switches() const override { return true; }

  void drain(const std::function<void(std::uintptr_t)>& take) override {
    const std::uint64_t head = progress().load(std::memory_order_acquire);
    for (std::uint64_t place = header_->data_tail; place < head;) {
      perf_event_header record{};
      const std::uint64_t first_word = word_at(place);
      std::memcpy(&record, &first_word, sizeof record);
      place += std::max<std::size_t>(record.size, sizeof record);
      // A sample's last word is the one frame of its call chain.
      if (record.type == PERF_RECORD_SAMPLE) take(word_at(place - sizeof first_word));
    }
    __atomic_store_n(&header_->data_tail, head, __ATOMIC_RELEASE);
  }

 private:
  static constexpr std::size_t ring_bytes = std::size_t{256} << 10U;

  static int open_event(std::chrono::nanoseconds period, bool with_kernel) {
    perf_event_attr event{};
    event.size = sizeof event;
    event.type = PERF_TYPE_SOFTWARE;
    event.config = PERF_COUNT_SW_TASK_CLOCK;
    event.sample_period = static_cast<std::uint64_t>(period.count());
    // For a sample inside the kernel, only the call chain has the program's own address.
    event.sample_type = PERF_SAMPLE_CALLCHAIN;
    event.sample_max_stack = 1;
    event.exclude_callchain_kernel = 1;
    event.exclude_kernel = with_kernel ? 0 : 1;
    event.context_switch = 1;
    return static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  }

  std::uint64_t word_at(std::uint64_t place) const {
    std::uint64_t word = 0;
    const char* ring = reinterpret_cast<const char*>(header_) + page_bytes_;
    std::memcpy(&word, ring + place % (mapped_bytes_ - page_bytes_), sizeof word);
    return word;
  }

  const std::size_t page_bytes_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t mapped_bytes_ = page_bytes_ + std::max(page_bytes_, ring_bytes);
  perf_event_mmap_page* header_ = nullptr;
};

// A signal may still be on its way when its sampler is gone, so these are static.
std::array<std::atomic<std::uintptr_t>, 4096> signalled_addresses;
std::atomic<std::uint64_t> signalled_samples{0};

/// The kernel looks at such a timer only at its tick, so one signal can stand for several periods.
void take_signalled_sample(int /*signal*/, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER) return;
  for (int periods = 0; periods <= info->si_overrun; ++periods) {
    signalled_addresses[signalled_samples % signalled_addresses.size()] =
        interrupted_address(context);
    ++signalled_samples;
  }
}

class SignalSampler final : public ThreadSampler {
 public:
  explicit SignalSampler(std::chrono::nanoseconds period) {
    struct sigaction action {};
    sigaction(SIGPROF, nullptr, &action);
    if (action.sa_handler != SIG_DFL) throw std::runtime_error("SIGPROF is in use");
    action.sa_sigaction = take_signalled_sample;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigaction(SIGPROF, &action, nullptr);

    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGPROF;
    event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
    const itimerspec times{{0, period.count()}, {0, period.count()}};
    // By number, since before glibc 2.34 these functions need another library.
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer_) != 0)
      throw std::system_error(errno, std::generic_category(), "timer_create");
    syscall(SYS_timer_settime, timer_, 0, &times, nullptr);
  }
  ~SignalSampler() override { syscall(SYS_timer_delete, timer_); }
  SignalSampler(const SignalSampler&) = delete;
  SignalSampler& operator=(const SignalSampler&) = delete;

  const std::atomic<std::uint64_t>& progress() const override { return signalled_samples; }
  bool sees_switches() const override { return false; }

  void drain(const std::function<void(std::uintptr_t)>& take) override {
    const std::uint64_t samples = signalled_samples;
    const std::size_t kept = signalled_addresses.size();
    if (samples - taken_ > kept) taken_ = samples - kept;
    for (; taken_ < samples; ++taken_) take(signalled_addresses[taken_ % kept]);
  }

 private:
  int timer_ = -1;
  std::uint64_t taken_ = 0;
};

}  // namespace

std::unique_ptr<ThreadSampler> ThreadSampler::start_with_perf(std::chrono::nanoseconds period) {
  return std::make_unique<PerfSampler>(period);
}

std::unique_ptr<ThreadSampler> ThreadSampler::start_with_signal(std::chrono::nanoseconds period) {
  return std::make_unique<SignalSampler>(period);
}

}  // namespace kp

#else

namespace kp {

std::unique_ptr<ThreadSampler> ThreadSampler::start_with_perf(std::chrono::nanoseconds /*period*/) {
  throw std::runtime_error("that needs Linux with glibc, on x86-64 or 64-bit Arm");
}

std::unique_ptr<ThreadSampler> ThreadSampler::start_with_signal(std::chrono::nanoseconds period) {
  return start_with_perf(period);
}

}  // namespace kp

#endif
