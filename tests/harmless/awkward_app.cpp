// kp_awkward_app NAME: programs that a tool could easily disturb. Their own lines start with
// `app: `, and their own files with `app-`.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <locale>
#include <map>

#include "support/every_event.hpp"
#include "support/signals.hpp"

namespace kp::test {
namespace {

MockKokkos* kokkos = nullptr;

void start() {
  kokkos = new MockKokkos();
  kokkos->initialize();
}

/// The allocation is large enough for the memory log to be written at once.
void step() {
  kokkos->allocate("x", 0x1000, 1U << 20U);
  kokkos->region("step", [] { kokkos->parallel_for("work"); });
  kokkos->free("x", 0x1000, 1U << 20U);
}

void start_and_step() {
  start();
  step();
}

template <class Value>
void show(const char* name, Value value) {
  std::cout << "app: " << name << ' ' << value << std::endl;
}

/// Until a signal, which another process sends after a moment, ends the program.
[[noreturn]] void allocate_until(int signal) {
  const pid_t self = getpid();
  if (fork() == 0) {
    usleep(static_cast<useconds_t>(2000 + self % 100 * 10));
    kill(self, signal);
    _exit(0);
  }
  alarm(8);  // Marks a hang.
  for (;;) {
    kokkos->parallel_for("work");
    for (int round = 0; round < 100; ++round)
      const std::vector<std::vector<double>> buffers(20, std::vector<double>(400));
  }
}

void ordinary() {
  start();
  send_every_event(*kokkos);
  show("random", std::rand());
}

void closes_all_descriptors() {
  start_and_step();
  for (int descriptor = 3; descriptor < 256; ++descriptor) close(descriptor);
  std::array<FILE*, 60> files{};
  for (std::size_t number = 0; number < files.size(); ++number)
    files.at(number) = std::fopen(("app-" + std::to_string(number)).c_str(), "w");
  step();
  kokkos->finalize();
  for (FILE* file : files) {
    if (std::fputs("state\n", file) < 0 || std::fclose(file) != 0) std::exit(1);
  }
}

void counts_on_descriptor_numbers() {
  start_and_step();
  show("descriptor", open("/dev/null", O_RDONLY));
}

/// The first file that it opens then gets the closed descriptor.
void runs_without(int descriptor) {
  close(descriptor);
  start_and_step();
  kokkos->push("left open, for a warning");
  FILE* result = std::fopen("app-result", "w");
  std::fputs("42\n", result);
  std::fflush(result);
  step();
  kokkos->finalize();
  std::fclose(result);
}

void loses_its_reader() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) std::exit(1);
  close(ends[0]);
  dup2(ends[1], STDOUT_FILENO);
  std::ios::sync_with_stdio(false);
  start_and_step();
}

void cancels_a_thread() {
  start();
  const auto work = [](void* /*unused*/) -> void* {
    pthread_cancel(pthread_self());
    for (int steps = 0; steps < 3; ++steps) step();
    for (int launch = 0; launch < 3000; ++launch) kokkos->parallel_for("fills a trace's buffer");
    kokkos->finalize();
    pthread_testcancel();
    return nullptr;
  };
  pthread_t thread{};
  void* result = nullptr;
  pthread_create(&thread, nullptr, work, nullptr);
  pthread_join(thread, &result);
  show("cancelled", result == PTHREAD_CANCELED);
}

void exits_in_a_handler() {
  handle(SIGTERM, [](int) { std::exit(7); });
  start_and_step();
  allocate_until(SIGTERM);
}

void checkpoints_in_a_handler() {
  handle(SIGUSR1, [](int) {
    // With one thread glibc takes no lock, and a block that it has cached is safe to take.
    std::free(std::malloc(1));
    say("app: checkpoint\n");
    _exit(3);
  });
  start_and_step();
  show("threads", std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}));
  allocate_until(SIGUSR1);
}

void handles_on_a_small_stack() {
  constexpr std::size_t guard_bytes = 1U << 20U;
  const auto stack_bytes = static_cast<std::size_t>(SIGSTKSZ) + 16384;
  auto* memory = static_cast<char*>(
      mmap(nullptr, guard_bytes + stack_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(memory + guard_bytes, stack_bytes, PROT_READ | PROT_WRITE);
  stack_t stack{};
  stack.ss_sp = memory + guard_bytes;
  stack.ss_size = stack_bytes;
  sigaltstack(&stack, nullptr);
  handle(
      SIGTERM, [](int) { say("app: handled\n"); }, SA_ONSTACK);
  start_and_step();
  kokkos->parallel_for("N2ns" + std::string(500, 'I'));  // The demangler's stack grows with it.
  for (int depth = 0; depth < 200; ++depth) kokkos->push("deep");
  std::raise(SIGTERM);
}

void handles_only_if_nobody_does() {
  start_and_step();
  struct sigaction before {};
  sigaction(SIGTERM, nullptr, &before);
  if (before.sa_handler == SIG_DFL) handle(SIGTERM, [](int) { say("app: checkpoint\n"); });
  std::raise(SIGTERM);
}

void is_interrupted_in_a_read() {
  handle(SIGINT, [](int) { say("app: handled\n"); });
  start_and_step();
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) std::exit(1);
  const itimerval soon{{0, 20'000}, {0, 20'000}};
  handle(SIGALRM, [](int) {});
  setitimer(ITIMER_REAL, &soon, nullptr);
  char byte = 0;
  show("interrupted", read(ends[0], &byte, 1) < 0 && errno == EINTR);
  const itimerval never{};
  setitimer(ITIMER_REAL, &never, nullptr);
  std::raise(SIGINT);
  say("app: after the handler\n");
}

void waits_for_any_child() {
  start_and_step();
  if (fork() == 0) {
    step();
    std::exit(4);
  }
  for (int status = 0; wait(&status) > 0;) show("child", WEXITSTATUS(status));
}

void traps_floating_point_errors() {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  start();
  send_every_event(*kokkos);
}

void traps_them_and_does_nothing() {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  start();
}

void formats_its_own_way() {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  std::cout.imbue(std::locale::global(std::locale(std::locale(), new Commas)));
  std::cout << std::hex << std::setprecision(3);
  start_and_step();
  kokkos->finalize();
  show("number", 255);
  show("real", 1.23456);
}

/// As Fortran users have it: a huge stack, and a limit on the address space.
void has_little_address_space() {
  constexpr rlim_t gib = rlim_t{1} << 30U;
  if (std::getenv("APP_HAS_LIMITS") == nullptr) {
    const rlimit stack{gib, gib};
    const rlimit all{2 * gib, 2 * gib};
    setrlimit(RLIMIT_STACK, &stack);
    setrlimit(RLIMIT_AS, &all);
    setenv("APP_HAS_LIMITS", "1", 1);
    execl("/proc/self/exe", "app", "has_little_address_space", nullptr);
  }
  start_and_step();
  show("fits",
       mmap(nullptr, gib + gib / 4, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

void loses_its_folder() {
  start_and_step();
  std::filesystem::create_directory("gone");
  std::filesystem::current_path("gone");
  std::filesystem::remove("../gone");
  step();
}

void ends_its_main_thread() {
  start_and_step();
  kokkos->finalize();
  pthread_exit(nullptr);
}

void aborts() {
  start_and_step();
  std::abort();
}

void crashes() {
  start_and_step();
  *static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 1;
}

void is_terminated() {
  start_and_step();
  allocate_until(SIGTERM);
}

}  // namespace
}  // namespace kp::test

int main(int /*argc*/, char** argv) {
  using namespace kp::test;
  const std::map<std::string, void (*)()> programs{
      {"ordinary", ordinary},
      {"closes_all_descriptors", closes_all_descriptors},
      {"counts_on_descriptor_numbers", counts_on_descriptor_numbers},
      {"runs_without_stdout", [] { runs_without(STDOUT_FILENO); }},
      {"runs_without_stderr", [] { runs_without(STDERR_FILENO); }},
      {"loses_its_reader", loses_its_reader},
      {"cancels_a_thread", cancels_a_thread},
      {"exits_in_a_handler", exits_in_a_handler},
      {"checkpoints_in_a_handler", checkpoints_in_a_handler},
      {"handles_on_a_small_stack", handles_on_a_small_stack},
      {"handles_only_if_nobody_does", handles_only_if_nobody_does},
      {"is_interrupted_in_a_read", is_interrupted_in_a_read},
      {"waits_for_any_child", waits_for_any_child},
      {"traps_floating_point_errors", traps_floating_point_errors},
      {"traps_them_and_does_nothing", traps_them_and_does_nothing},
      {"formats_its_own_way", formats_its_own_way},
      {"has_little_address_space", has_little_address_space},
      {"loses_its_folder", loses_its_folder},
      {"ends_its_main_thread", ends_its_main_thread},
      {"aborts", aborts},
      {"crashes", crashes},
      {"is_terminated", is_terminated}};
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  programs.at(argv[1])();
  kokkos->finalize();
}
