// An application that is about to die, and what it must leave behind.
#pragma once

#include <gmock/gmock.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "formats/dat.hpp"
#include "support/kokkos_profile.hpp"
#include "support/mock_kokkos.hpp"
#include "support/reports.hpp"
#include "support/signals.hpp"
#include "support/text.hpp"

namespace kp::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

constexpr std::array fatal_signals{SIGTERM, SIGINT, SIGXCPU, SIGABRT,
                                   SIGSEGV, SIGBUS, SIGFPE,  SIGILL};

inline std::string saving_tools() {
  return tools({"profile", "kernel_timer", "memory_events", "chrome_tracing"});
}

inline void dump_no_core() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
}

/// Undoes what a shell or a sanitizer has set.
inline void use_default_signals() {
  dump_no_core();
  for (const int signal : fatal_signals) std::signal(signal, SIG_DFL);
}

inline volatile char* forbidden_page() {
  return static_cast<char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

inline void segfault() { *forbidden_page() = 1; }

/// Raises `signal` while this thread holds the lock of its heap, as glibc's `malloc_stats` does
/// when it prints. A sanitizer has its own heap, and then the signal comes afterwards.
inline void raise_inside_malloc(int signal) {
  static int pending = 0;
  static FILE* const real_stderr = stderr;
  pending = signal;
  const auto on_write = [](void* /*cookie*/, const char* /*text*/, std::size_t size) {
    stderr = real_stderr;
    std::raise(pending);
    return static_cast<ssize_t>(size);
  };
  if (!has_sanitizer()) {
    stderr = fopencookie(nullptr, "w", {nullptr, on_write, nullptr, nullptr});
    std::setvbuf(stderr, nullptr, _IONBF, 0);
    malloc_stats();
    _exit(98);
  }
  std::raise(signal);
}

/// Three steps, and then `end` inside the kernel `last`.
inline void work_until(const MockKokkos& kokkos, const MockKokkos::Body& end) {
  kokkos.allocate("freed", 0x1000, 8192);
  kokkos.allocate("x", 0x2000, 2048);
  kokkos.free("freed", 0x1000, 8192);
  kokkos.region("solve", [&] {
    for (int step = 0; step < 3; ++step) kokkos.parallel_for("work");
    kokkos.region("step", [&] { kokkos.parallel_for("last", end); });
  });
}

inline Profile profile_in(const Sandbox& folder) {
  return profile_of_kokkos(folder.read(".kp.json"));
}

inline Lines open_names(const Profile& profile) {
  Lines names;
  for (const OpenWork& work : profile.interruption.open)
    names.push_back(std::string(kind_name(work.kind)) + ' ' + work.name);
  return names;
}

inline void expect_profile_of_the_work(const Sandbox& folder, const std::string& cause) {
  const Profile profile = profile_in(folder);
  EXPECT_FALSE(profile.complete);
  EXPECT_EQ(profile.interruption.cause, cause);
  EXPECT_THAT(open_names(profile), ElementsAre("region solve", "region step", "for last"));
  EXPECT_EQ(calls_in(flatten(profile)),
            (Calls{{"solve", 1}, {"step", 1}, {"work", 3}, {"last", 1}}));
  EXPECT_THAT(profile.memory.at(0).leaked, ElementsAre(testing::Field(&ViewBytes::name, "x")));
}

inline void expect_logs_of_the_work(const Sandbox& folder) {
  EXPECT_THAT(lines_with(folder.read(".mem_events"), "Allocate"), SizeIs(3));
  EXPECT_THAT(lines_with(folder.read(".memspace_usage"), "."), SizeIs(3));
  EXPECT_THAT(lines_with(folder.read("-0.json"), R"("name": "work")"), SizeIs(3));
}

/// What `saving_tools` leave of `work_until`.
inline void expect_saved(const MockRun& run, const std::string& cause) {
  ASSERT_THAT(run.folder.files(), SizeIs(5)) << run.err;
  expect_profile_of_the_work(run.folder, cause);
  expect_logs_of_the_work(run.folder);
  EXPECT_EQ(calls_in(from_dat(run.folder.read(".dat"))), calls_in(flatten(profile_in(run.folder))));
  EXPECT_THAT(run.out, Not(HasSubstr("written to")));
}

/// What they leave of a run that came to its end, with `launches` of `work`.
inline void expect_complete(const MockRun& run, std::uint64_t launches) {
  ASSERT_THAT(run.folder.files(), SizeIs(5)) << run.err;
  EXPECT_TRUE(profile_in(run.folder).complete);
  EXPECT_EQ(calls_in(flatten(profile_in(run.folder))).at("work"), launches);
  EXPECT_EQ(calls_in(from_dat(run.folder.read(".dat"))).at("work"), launches);
  EXPECT_THAT(lines_with(run.folder.read("-0.json"), R"("name": "work")"), SizeIs(launches));
  EXPECT_THAT(run.folder.read("-0.json"), testing::EndsWith("]\n"));
  EXPECT_THAT(lines_with(run.out, "written to"), SizeIs(2));
  EXPECT_EQ(timer_rows(run.out).at("ParFor work").calls, launches);
}

/// For the application: waits for something that kp's thread does, however busy the machine.
inline void wait_until(const std::function<bool()>& has_happened) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!has_happened()) {
    if (std::chrono::steady_clock::now() > deadline) _exit(97);
    sleep_ms(10);
  }
}

/// For the application: the path of a file in its working directory, or else nothing.
inline std::string own_file(const std::string& suffix) {
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    if (testing::Value(entry.path().string(), testing::EndsWith(suffix))) return entry.path();
  }
  return {};
}

inline void wait_for_snapshot() {
  wait_until([] { return !own_file(".kp.json").empty(); });
}

inline Environment early_snapshots() { return {{"KOKKOS_TOOLS_SNAPSHOT_SECONDS", "0.5"}}; }

}  // namespace kp::test
