// Label of every test: threads
// Between a light run's bursts, events are queued and booked later. Nobody may be able to tell.
#include <thread>

#include "common/core/dying/doomed_run.hpp"
#include "common/sources/cuda/gpu_run.hpp"
#include "core/dispatcher.hpp"
#include "support/random_stream.hpp"
#include "support/replay.hpp"

namespace kp::test {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

/// Runs `application` after the only burst.
Application after_burst(const Application& application) {
  return [application](MockKokkos& kokkos) {
    while (gpu().detachments() == 0) {
      gpu().call("cuCtxSynchronize");
      kokkos.fence("first burst");
    }
    application(kokkos);
  };
}

struct QueueingRun : GpuRun {
  explicit QueueingRun(const Application& application, Environment more = {},
                       const std::string& list = tool("profile"))
      : GpuRun(list, after_burst(application), light_with(std::move(more))) {}

  static Environment light_with(Environment more) {
    more.insert({{"KOKKOS_TOOLS_LIGHT", "on"}, {"KOKKOS_TOOLS_LIGHT_GAP_SECONDS", "1e6"}});
    return more;
  }
};

/// To sleep would bring on a checkpoint, which books the backlog.
void spin(Steady::duration length) {
  for (const auto end = Steady::now() + length; Steady::now() < end;) {
  }
}

void wait(const MockKokkos& kokkos, const char* label, const MockKokkos::Body& meanwhile) {
  std::uint64_t id = 0;
  kokkos.tool.begin_fence(label, cuda_device, &id);
  meanwhile();
  kokkos.tool.end_fence(id);
}

/// Whether the record knows of the span that has just begun.
bool is_booked() {
  const ThreadState& thread = *ToolsState::this_thread().state;
  const OpenSpan* span = thread.spans.top();
  return span != nullptr && span->id == thread.last_id;
}

/// Runs `work` inside a launch that is not booked yet.
void with_backlog(const MockKokkos& kokkos, const MockKokkos::Body& work) {
  for (bool is_done = false; !is_done;) {
    kokkos.parallel_for("queued", [&] {
      is_done = !is_booked();
      if (is_done) work();
    });
  }
}

int queued_less_booked_launches = 0;

/// Makes a stream of the Serial back end a GPU's, but for the kernel "b" and the View "b".
void move_to_gpu(abi::Callbacks& tool) {
  static abi::Callbacks own;
  own = tool;
  static const auto on_gpu = [](std::string_view label, std::uint32_t device) {
    return label == "b" ? device : (device & 0xffffffU) | (cuda_device & 0xff000000U);
  };
  static const auto space_of = [](std::string_view label) {
    return space_handle(label == "b" ? "Host" : "Cuda");
  };
  tool.begin_parallel_for = [](const char* label, std::uint32_t device, std::uint64_t* id) {
    own.begin_parallel_for(label, on_gpu(label, device), id);
    queued_less_booked_launches += is_booked() ? -1 : 1;
  };
  tool.begin_parallel_reduce = [](const char* label, std::uint32_t device, std::uint64_t* id) {
    own.begin_parallel_reduce(label, on_gpu(label, device), id);
  };
  tool.begin_fence = [](const char* label, std::uint32_t device, std::uint64_t* id) {
    own.begin_fence(label, on_gpu(label, device), id);
    spin(100us);  // With no time to book in, the backlog would soon close.
  };
  tool.allocate_data = [](abi::SpaceHandle, const char* label, const void* at, std::uint64_t size) {
    own.allocate_data(space_of(label), label, at, size);
  };
  tool.deallocate_data = [](abi::SpaceHandle, const char* label, const void* at,
                            std::uint64_t size) {
    own.deallocate_data(space_of(label), label, at, size);
  };
}

Calls counts_with_memory_of(const QueueingRun& run) {
  EXPECT_EQ(run.status, 0) << run.err;
  Profile profile = run.profile();
  for (CallNode& node : profile.tree) {
    if (node.label == "first burst") node.timing.calls = 0;
  }
  Calls counts = counts_in(profile);
  for (const CallNode& node : profile.tree)
    counts["bytes of " + node.label] +=
        static_cast<std::uint64_t>(node.metrics.number(metric::bytes));
  for (const auto& [name, view] : profile.views) {
    counts["allocations of " + name] = view.allocations;
    counts["allocated bytes of " + name] = view.bytes;
  }
  for (const MemorySpace& space : profile.memory)
    counts["peak in " + space.name] = space.peak_bytes;
  return counts;
}

/// A tool that listens to allocations keeps the backlog closed. Returns the other run's output.
std::string expect_same_as_at_once(const Application& on_host) {
  const Application application = [&](MockKokkos& kokkos) {
    move_to_gpu(kokkos.tool);
    on_host(kokkos);
  };
  const QueueingRun run(application);
  const Calls queued = counts_with_memory_of(run);
  EXPECT_THAT(queued, SizeIs(testing::Gt(10U)));
  EXPECT_THAT(queued, testing::ContainerEq(counts_with_memory_of(
                          QueueingRun(application, {}, tools({"profile", "memory_usage"})))));
  return run.out;
}

TEST(Backlog, RecordsRealApplicationsAsIfAtOnce) {
  for (const char* name : {"examinimd-lj-np1", "sparta-collide-np1"}) {
    const std::string stream = recorded_stream(name);
    const std::string out = expect_same_as_at_once([&](MockKokkos& kokkos) {
      replay(kokkos, stream);
      std::printf("%d\n", queued_less_booked_launches);
    });
    EXPECT_GT(std::stoi(out), 0) << name;
  }
}

TEST(Backlog, RecordsRandomStreamsAsIfAtOnce) {
  for (unsigned seed = 0; seed < 9; ++seed) {
    SCOPED_TRACE(seed);
    expect_same_as_at_once([stream = RandomStream(seed)](MockKokkos& kokkos) {
      for (int step = 0; step < 3; ++step) stream(kokkos);
    });
  }
}

TEST(Backlog, LosesNothingPastItsLimitsOnEventsAndText) {
  expect_same_as_at_once([](MockKokkos& kokkos) {
    for (const std::size_t length : {70'000U, 65'536U, 40'000U, 40'000U, 0U, 1U, 7U, 8U}) {
      kokkos.parallel_for(std::string(length, 'k'));
      kokkos.copy(std::string(length / 2, 't'), std::string(length / 2, 'f'), length);
    }
    for (int step = 0; step < 3000; ++step)
      kokkos.parallel_for("step " + std::to_string(step % 1500));
  });
}

// Without this, the tests above would also pass if no event were ever queued.
TEST(Backlog, IsBookedInAFenceThatHasWorkToWaitForAndOnlyThere) {
  const QueueingRun run([](MockKokkos& kokkos) {
    int in_launch = 0;
    int in_wait = 0;
    int in_needless_wait = 0;
    const auto wait_and_count = [&](int& booked) {
      wait(kokkos, "wait", [&] {
        booked += is_booked() ? 1 : 0;
        spin(200us);
      });
    };
    for (int step = 0; step < 1000; ++step) {
      if (step == 600)
        in_launch = in_wait = in_needless_wait = 0;  // It has learnt the wait by now.
      kokkos.parallel_for("work", [&] { in_launch += is_booked() ? 1 : 0; });
      wait_and_count(in_wait);
      wait_and_count(in_needless_wait);
    }
    std::printf("%d %d %d", in_launch < 300, in_wait, in_needless_wait < 300);
  });
  EXPECT_THAT(run.out, testing::StartsWith("1 400 1"));
}

TEST(Backlog, KeepsTheTimesAtWhichEventsCame) {
  const QueueingRun run([](MockKokkos& kokkos) {
    std::chrono::duration<double> around_launches{};
    for (int step = 0; step < 50; ++step) {
      const auto before = Steady::now();
      kokkos.parallel_for("work", [] { spin(100us); });
      around_launches += Steady::now() - before;
      spin(300us);
      wait(kokkos, "wait", [] { spin(200us); });
    }
    std::printf("%f", around_launches.count());
  });
  const auto nodes = by_path(run.profile().tree);
  const double launching = nodes.at("work").metrics.number(metric::launch_seconds);
  EXPECT_GE(launching, 0.99 * 50 * 100e-6);
  EXPECT_LE(launching, 1.01 * std::stod(run.out));
  EXPECT_GE(nodes.at("wait").timing.seconds, 0.99 * 50 * 200e-6);
}

TEST(Backlog, IsInTheProfileOfARunThatCrashes) {
  const QueueingRun run([](MockKokkos& kokkos) {
    use_default_signals();
    kokkos.push("solve");
    for (int step = 0; step < 7; ++step) kokkos.parallel_for("done");
    with_backlog(kokkos, std::abort);
  });
  EXPECT_EQ(run.status, 128 + SIGABRT);
  const Profile profile = run.profile();
  EXPECT_EQ(by_path(profile.tree).at("solve/done").timing.calls, 7);
  EXPECT_THAT(profile.interruption.open, ElementsAre(testing::Field(&OpenWork::name, "solve"),
                                                     testing::Field(&OpenWork::name, "queued")));
}

TEST(Backlog, DoesNotHideWhereARunHangs) {
  const QueueingRun run(
      [](MockKokkos& kokkos) {
        with_backlog(kokkos, [] {
          while (std::filesystem::file_size("/proc/self/fd/2") == 0) sleep_ms(10);
        });
      },
      {{"KOKKOS_TOOLS_STALL_SECONDS", "0.5"}});
  EXPECT_THAT(run.err, HasSubstr("is in kernel \"queued\""));
}

TEST(Backlog, CountsEachCallOnceWhileTheWatcherBooksToo) {
  const QueueingRun run(
      [](MockKokkos& kokkos) {
        int steps = 0;
        for (const auto end = Steady::now() + 2200ms; Steady::now() < end; ++steps) {
          for (int count = 0; count < 20; ++count) kokkos.parallel_for("work", [] { spin(20us); });
          wait(kokkos, "wait", [] { spin(50us); });
        }
        std::printf("%d", steps);
      },
      {{"KOKKOS_TOOLS_SNAPSHOT_SECONDS", "1"}});
  EXPECT_EQ(run.err, "");
  const auto nodes = by_path(run.profile().tree);
  EXPECT_EQ(nodes.at("work").timing.calls, 20 * std::stoull(run.out));
  EXPECT_EQ(nodes.at("wait").timing.calls, std::stoull(run.out));
}

TEST(Backlog, ComesBeforeAnotherThreadsEvent) {
  const QueueingRun run([](MockKokkos& kokkos) {
    with_backlog(kokkos, [] {});
    kokkos.allocate("x", 0x1000, 64, "Cuda");
    std::thread([&] { kokkos.free("x", 0x1000, 64, "Cuda"); }).join();
    kokkos.allocate("y", 0x1000, 32, "Cuda");
  });
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.profile().memory.at(0).peak_bytes, 64);
}

TEST(Backlog, PassesToTheNextThreadWhenItsOwnEnds) {
  const Sandbox folder;
  const Outcome outcome = folder.fork(
      GpuRun::with_stand_in(QueueingRun::light_with({{"KOKKOS_TOOLS_LIBS", tool("profile")}})), [] {
        MockKokkos kokkos(MockOptions::gpu());
        const Application application = after_burst([](MockKokkos& same) {
          with_backlog(same, [] {});
          same.parallel_for("last");
        });
        std::thread([&] {
          kokkos.initialize();
          application(kokkos);
        }).join();
        std::thread([&] { kokkos.parallel_for("last"); }).join();
        kokkos.finalize();
      });
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(by_path(profile_of_kokkos(folder.read(".kp.json")).tree).at("last").timing.calls, 2);
}

TEST(Backlog, LeavesAnotherThreadItsHostFences) {
  const QueueingRun run([](MockKokkos& kokkos) {
    with_backlog(kokkos, [] {});
    std::thread([&] {
      kokkos.region("worker", [&] {
        std::uint64_t id = 0;
        kokkos.tool.begin_fence("wait", serial_device & 0xff000000U, &id);
        kokkos.tool.end_fence(id);
      });
    }).join();
  });
  EXPECT_EQ(by_path(run.profile().tree).at("worker/wait").timing.calls, 1);
}

TEST(Backlog, IsInTheEstimatesOfARunThatExitsWithoutFinalizing) {
  const QueueingRun run([](MockKokkos& kokkos) {
    with_backlog(kokkos, [] {});
    for (int count = 0; count < 5; ++count) kokkos.parallel_for("last");
    std::exit(0);
  });
  EXPECT_EQ(by_path(run.profile().tree).at("last").metrics.number(metric::untimed_calls), 5);
}

TEST(Backlog, KeepsRoomForWhatComesInsideAnOperation) {
  EventQueue queue;
  queue.reserve();
  while (queue.has_room_for(0, 32)) queue.add(queue.next());
  int spare_events = 0;
  for (; queue.has_room(); ++spare_events) queue.add(queue.next());
  EXPECT_EQ(spare_events, 32);

  queue.rewind();
  const std::string label(1000, 'x');
  while (queue.has_room_for(label.size(), 32)) queue.keep(label);
  EXPECT_TRUE(queue.has_room_for(label.size(), 8));
}

TEST(Backlog, FindsEachPlaceAndItsShare) {
  const QueueingRun run([](MockKokkos& kokkos) {
    for (int step = 0; step < 4000; ++step) {
      for (int count = 0; count < 3; ++count) kokkos.parallel_for("twice");
      kokkos.parallel_for("twice");
      if (step == 3000) {
        kokkos.parallel_for("once");
        kokkos.allocate("once", 0x1000, 64, "Cuda");
      }
      wait(kokkos, "wait", [] { spin(50us); });
    }
  });
  const Profile profile = run.profile();
  const auto nodes = by_path(profile.tree);
  const auto has_share = [](double share) {
    return testing::Field(&Sites::Site::calls, testing::DoubleNear(share * 16'000, 0.2 * 16'000));
  };
  EXPECT_THAT(nodes.at("twice").sites.all(),
              testing::UnorderedElementsAre(has_share(0.75), has_share(0.25)));
  EXPECT_THAT(nodes.at("once").sites.all(), SizeIs(1));
  EXPECT_THAT(profile.views.at("once").sites.all(), SizeIs(1));
}

}  // namespace
}  // namespace kp::test
