#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "chrome-tracing/chrome_trace.hpp"
#include "common/tool-support/timelines/applications.hpp"
#include "common/tool-support/timelines/consumers.hpp"
#include "perfetto-connector/perfetto_trace.hpp"
#include "support/text.hpp"
#include "tool-support/timelines/timeline.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Pair;

using Counts = std::map<std::string, int>;
using Durations = std::map<std::string, std::int64_t>;

const std::string main_track = "rank 0, thread 0: ";
const std::string lane = "rank 0, thread 0, not nested: ";
const std::string section_lane = "rank 0, sections: ";

/// Gives a timeline spans with times of the test's choice.
struct Script {
  Span begin(const char* label, std::uint64_t ns, Kind kind = Kind::region) {
    Span span;
    span.kind = kind;
    span.label = label;
    span.label_id = Span::no_label_id;
    span.id = ++spans;
    span.begin.ns = ns;
    timeline.begin(span);
    return span;
  }

  void end(Span span, std::uint64_t ns, Ending ending = Ending::in_order) {
    span.end_ns = ns;
    span.ending = ending;
    timeline.end(span);
  }

  Timeline timeline;
  std::uint64_t spans = 0;
};

/// What holds for both tools. The parameter is the tool's name.
class Timelines : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (is_chrome() ? !has_speedscope() : !has_protoc()) GTEST_SKIP() << "its reader is missing";
  }

  static bool is_chrome() { return GetParam() == "chrome_tracing"; }
  static std::string library() { return tool(GetParam()); }

  static std::vector<Drawn> drawn(const std::string& trace) {
    return is_chrome() ? drawn_by_speedscope(trace) : drawn_from_packets(trace);
  }

  static Counts counts(const std::string& trace) {
    Counts result;
    for (const Drawn& slice : drawn(trace)) ++result[slice.where];
    return result;
  }
  static Counts counts(const MockRun& run) { return counts(run.folder.read("")); }

  static std::string scripted(const std::function<void(Script&)>& play) {
    const Sandbox folder;
    folder.fork({}, [&] {
      std::unique_ptr<TraceFormat> format = std::make_unique<perfetto::PerfettoTrace>(0);
      if (is_chrome()) format = std::make_unique<ChromeTrace>(0);
      Script script{{std::move(format), [] { return "trace"; }}};
      play(script);
      script.timeline.finish();
    });
    return folder.read("trace");
  }
};

INSTANTIATE_TEST_SUITE_P(Both, Timelines, testing::Values("chrome_tracing", "perfetto_connector"),
                         [](const auto& test) { return test.param; });

TEST_P(Timelines, ShowEverySpanAndNoFenceOfProfiling) {
  const MockRun run(library(), one_of_every_kind, {}, MockOptions::gpu());
  const std::string solve = main_track + "solve/";
  Counts expected{{main_track + "solve", 1},  {solve + "axpy", 1}, {solve + "dot", 1},
                  {solve + "offsets", 1},     {solve + "once", 1}, {solve + "wait", 2},
                  {section_lane + "phase", 1}};
  for (const std::string bytes : {"24 ", "8 "}) {
    ++expected[solve + (is_chrome() ? "x SPACE D COPYFROM y SPACE H LENGTH " + bytes : "x->y")];
  }
  EXPECT_EQ(counts(run), expected);
  EXPECT_EQ(run.tool_fences, 14);
  EXPECT_EQ(run.err, "");
}

TEST_P(Timelines, JoinMpiPollsUpToAPauseOrAnotherSpan) {
  const std::string trace = scripted([](Script& script) {
    // As from the core, a begin has no time of its own, and equal labels have equal ids.
    const auto call = [&](const char* label, Kind kind, std::uint64_t from, std::uint64_t to) {
      Span span = script.begin(label, 0, kind);
      span.begin.ns = from;
      span.label_id = label == std::string("MPI_Test") ? 1 : Span::no_label_id;
      script.end(span, to);
    };
    const auto poll = [&](std::uint64_t from, std::uint64_t to) {
      for (std::uint64_t ns = from; ns < to; ns += 200) {
        call("MPI_Test", Kind::mpi, ns, ns + 50);
        call("MPI_Iprobe", Kind::mpi, ns + 100, ns + 150);
      }
    };
    call("MPI_Test", Kind::region, 100, 200);
    poll(1'000, 21'000);
    const Span region = script.begin("inner", 21'000);
    poll(21'100, 51'100);
    script.end(region, 51'200);
    poll(52'000, 53'000);
    poll(100'000, 140'000);
    call("MPI_Wait", Kind::mpi, 140'000, 140'050);
    poll(141'000, 191'000);
  });
  std::vector<std::pair<std::string, std::int64_t>> slices;
  for (const Drawn& slice : drawn(trace)) slices.emplace_back(slice.where, slice.ns);
  EXPECT_THAT(slices, testing::UnorderedElementsAre(Pair(main_track + "MPI_Test", 100),
                                                    Pair(main_track + "MPI polling", 19'950),
                                                    Pair(main_track + "inner", 30'196),
                                                    Pair(main_track + "inner/MPI polling", 29'950),
                                                    Pair(main_track + "MPI polling", 39'950),
                                                    Pair(main_track + "MPI_Wait", 50),
                                                    Pair(main_track + "MPI polling", 49'950)));
}

TEST_P(Timelines, DurationsAreExactAWeekIntoTheRunWhateverOverlaps) {
  const std::string trace = scripted([](Script& script) {
    constexpr std::uint64_t week = 604'800'000'000'000;
    const auto section = [&](const char* label, std::uint64_t start, std::uint64_t stop) {
      script.timeline.section({SectionEvent::Action::stop, 0, label, {week + stop}, week + start});
    };
    Span outer = script.begin("outer", week - 50);
    outer.begin.ns = week + 7;  // The end tells a later begin, which leaves out the tools' time.
    Span brief = script.begin("brief", week + 20, Kind::parallel_for);
    brief.begin.ns = week + 45;
    script.end(brief, week + 95);
    const Span first = script.begin("first", week + 1000, Kind::parallel_for);
    const Span second = script.begin("second", week + 2000, Kind::parallel_for);
    script.end(outer, week + 3009, Ending::out_of_order);
    script.end(first, week + 4001, Ending::out_of_order);
    section("early", 500, 4500);
    script.end(second, week + 7002, Ending::out_of_order);
    section("late", 1500, 1'001'503);
  });
  Durations durations;
  for (const Drawn& slice : drawn(trace)) durations[slice.where] += slice.ns;
  EXPECT_EQ(durations, (Durations{{main_track + "outer", 3002},
                                  {main_track + "outer/brief", 50},
                                  {lane + "first", 3001},
                                  {lane + "second", 5002},
                                  {section_lane + "early", 4000},
                                  {section_lane + "late", 1'000'003}}));
}

TEST_P(Timelines, NestingSurvivesAClockThatStandsStill) {
  const std::string trace = scripted([](Script& script) {
    for (std::uint64_t ns = 0; ns < 100'000; ns += 1000) {
      Span outer = script.begin("outer", ns);
      outer.begin.ns = ns + 333;  // The clock's one tick comes between the two readings.
      const Span inner = script.begin("inner", ns + 333);
      script.end(script.begin("twin", ns + 333, Kind::parallel_for), ns + 333);
      script.end(script.begin("twin", ns + 333, Kind::parallel_for), ns + 333);
      script.end(inner, ns + 333);
      script.end(outer, ns + 333);
      script.end(script.begin("after", ns + 333), ns + 333);
    }
  });
  EXPECT_EQ(counts(trace), (Counts{{main_track + "outer", 100},
                                   {main_track + "outer/inner", 100},
                                   {main_track + "outer/inner/twin", 200},
                                   {main_track + "after", 100}}));
}

TEST_P(Timelines, BeginsNeedNoTimeOfTheirOwn) {
  const std::string trace = scripted([](Script& script) {
    Span outer = script.begin("outer", 0);
    outer.begin.ns = 1000;
    for (const std::uint64_t ns : {2000U, 3000U}) {
      Span inner = script.begin("inner", outer.begin.ns, Kind::parallel_for);
      inner.begin.ns = ns;
      script.end(inner, ns + 70);
    }
    script.end(outer, 5000);
  });
  Durations durations;
  for (const Drawn& slice : drawn(trace)) durations[slice.where] += slice.ns;
  EXPECT_EQ(durations,
            (Durations{{main_track + "outer", 4000}, {main_track + "outer/inner", 140}}));
}

// Label: threads
TEST_P(Timelines, KernelsThatOverlapMoveToLanesAndRegionsStay) {
  const MockRun run(library(), [](MockKokkos& kokkos) {
    kokkos.push("launch");
    const std::uint64_t first = kokkos.begin_for("first");
    const std::uint64_t second = kokkos.begin_for("second");
    kokkos.pop();
    kokkos.push("wait");
    kokkos.end_for(first);
    std::thread([&] { kokkos.end_for(second); }).join();
    kokkos.parallel_for("plain");
    kokkos.pop();
  });
  EXPECT_EQ(counts(run), (Counts{{main_track + "launch", 1},
                                 {main_track + "wait", 1},
                                 {main_track + "wait/plain", 1},
                                 {lane + "first", 1},
                                 {lane + "second", 1}}));
  EXPECT_EQ(run.err, "");
}

TEST_P(Timelines, WhatNeverEndsIsShownAndMarked) {
  const MockRun run(library(), [](MockKokkos& kokkos) {
    kokkos.pop();
    kokkos.push("outer");
    kokkos.push("inner");
    kokkos.start_section("running");
    kokkos.begin_for("throws");
    kokkos.parallel_for("next");
    std::exit(0);
  });
  const std::string inner = main_track + "outer (unfinished)/inner (unfinished)";
  EXPECT_EQ(counts(run), (Counts{{main_track + "outer (unfinished)", 1},
                                 {inner, 1},
                                 {inner + "/next", 1},
                                 {lane + "throws (unfinished)", 1},
                                 {section_lane + "running", 1}}));
}

TEST_P(Timelines, ThousandsOfThrownKernelsAndSectionsNeedFewLanes) {
  const MockRun run(library(), [](MockKokkos& kokkos) {
    for (int step = 0; step < 4500; ++step) {  // More than the core keeps open.
      const std::uint32_t section = kokkos.start_section("step");
      kokkos.begin_for("throws");
      kokkos.tool.stop_profile_section(section);
      kokkos.tool.destroy_profile_section(section);
    }
  });
  const std::string trace = run.folder.read("");
  EXPECT_EQ(counts(trace),
            (Counts{{lane + "throws (unfinished)", 4500}, {section_lane + "step", 4500}}));
  const auto occurrences = [&](const std::string& name) {
    return (trace.size() - replaced(trace, name, "").size()) / name.size();
  };
  EXPECT_EQ(occurrences("sections"), 1U);
  EXPECT_LE(occurrences("not nested"), 8U);
}

// Label: threads
TEST_P(Timelines, EachThreadHasItsOwnTrack) {
  const MockRun run(library(), [](MockKokkos& kokkos) {
    kokkos.parallel_for("main");
    std::atomic<int> started{0};
    const auto work = [&] {
      kokkos.region("worker", [&] {
        for (++started; started < 2;) std::this_thread::yield();
        for (int launch = 0; launch < 1000; ++launch) kokkos.parallel_for("work");
      });
    };
    std::thread first(work);
    std::thread(work).join();
    first.join();
  });
  EXPECT_EQ(counts(run), (Counts{{main_track + "main", 1},
                                 {"rank 0, thread 1: worker", 1},
                                 {"rank 0, thread 1: worker/work", 1000},
                                 {"rank 0, thread 2: worker", 1},
                                 {"rank 0, thread 2: worker/work", 1000}}));
}

// Label: threads
TEST_P(Timelines, ThreadsThatLaunchDuringFlushesLoseNothing) {
  const std::string trace = scripted([](Script& script) {
    std::atomic<int> running{2};
    const auto launch = [&](std::uint32_t thread) {
      for (std::uint64_t ns = 100; ns <= 300'000; ns += 100) {
        Span span{Kind::parallel_for, Ending::in_order, false, "work", 7, 0, ns, {ns, thread}};
        script.timeline.begin(span);
        script.end(span, ns + 50);
      }
      --running;
    };
    std::thread first(launch, 1);
    std::thread second(launch, 2);
    for (; running > 0; sleep_ms(5)) script.timeline.flush();
    first.join();
    second.join();
  });
  EXPECT_EQ(counts(trace),
            (Counts{{"rank 0, thread 1: work", 3000}, {"rank 0, thread 2: work", 3000}}));
}

TEST_P(Timelines, TimesShowTheOrderOfSamplesFromSeveralThreads) {
  const std::string trace = scripted([](Script& script) {
    for (const std::uint32_t step : {0U, 1U, 2U}) {
      MemoryEvent event;
      event.live_bytes = step;
      event.when = {1000, 2 - step};
      script.timeline.memory(event);
    }
  });
  std::map<double, int> bytes_by_time;
  if (is_chrome()) {
    for (const nlohmann::json& event : nlohmann::json::parse(trace)) {
      if (event.at("ph") == "C") bytes_by_time[event.at("ts")] = event.at("args").at("bytes");
    }
  } else {
    for (const Packet& packet : decoded_by_protoc(trace)) {
      if (const auto bytes = packet.find("track_event.counter_value"); bytes != packet.end())
        bytes_by_time[std::stod(packet.at("timestamp"))] = std::stoi(bytes->second);
    }
  }
  using testing::_;
  EXPECT_THAT(bytes_by_time, ElementsAre(Pair(_, 0), Pair(_, 1), Pair(_, 2)));
}

TEST_P(Timelines, MoreThreadsThanBuffersKeepTheirTracks) {
  constexpr std::uint32_t threads = 300;
  const std::string trace = scripted([](Script& script) {
    std::vector<Span> spans;
    for (std::uint32_t thread = threads; thread-- > 0;) {
      spans.push_back(
          {Kind::region, Ending::in_order, false, "work", 7, 0, thread + 1, {10, thread}});
      script.timeline.begin(spans.back());
    }
    for (const Span& span : spans) script.end(span, 90);
  });
  Counts expected;
  for (std::uint32_t thread = 0; thread < threads; ++thread)
    expected["rank 0, thread " + std::to_string(thread) + ": work"] = 1;
  EXPECT_EQ(counts(trace), expected);
}

// Label: threads
TEST_P(Timelines, EventsOfAnEndedThreadAreFlushedWhileTheRunGoesOn) {
  const MockRun run(library(),
                    [](MockKokkos& kokkos) {
                      kokkos.parallel_for("first");
                      std::thread([&] { kokkos.parallel_for("work"); }).join();
                      sleep_ms(600);
                      kokkos.parallel_for("last");
                      std::raise(SIGKILL);
                    },
                    {{"KOKKOS_TOOLS_PASSIVE", "1"}});
  EXPECT_THAT(counts(run), IsSupersetOf(Counts{{"rank 0, thread 1: work", 1}}));
}

// Label: threads
TEST_P(Timelines, FatalSignalFlushesEveryThread) {
  const MockRun run(library(), [](MockKokkos& kokkos) {
    kokkos.parallel_for("main");
    std::thread([&] {
      kokkos.parallel_for("running");
      std::thread([&] { kokkos.parallel_for("ended"); }).join();
      std::raise(SIGTERM);
    }).join();
  });
  EXPECT_EQ(run.status, 128 + SIGTERM);
  EXPECT_EQ(counts(run), (Counts{{main_track + "main", 1},
                                 {"rank 0, thread 1: running", 1},
                                 {"rank 0, thread 2: ended", 1}}));
}

TEST_P(Timelines, LabelsOfAnyBytesStayValidText) {
  const MockRun run(library(), [](MockKokkos& kokkos) {
    std::string all_bytes = "\xed\xa0\x80 \xc0\xaf \xf4\x90\x80\x80 ";  // Look like UTF-8.
    for (int byte = 1; byte < 256; ++byte) all_bytes += static_cast<char>(byte);
    for (const char* label : {"", "a \"b\" \\ é", "bad \xff\n"}) kokkos.parallel_for(label);
    kokkos.allocate(all_bytes, 0x1000, 8, "\"\xff");
    kokkos.begin_copy(all_bytes, all_bytes, 8, "\"\xff", "\xc3");
    kokkos.tool.end_deep_copy();
    kokkos.tool.stop_profile_section(kokkos.start_section(all_bytes));
    kokkos.tool.profile_event(all_bytes.c_str());
    kokkos.tool.dual_view_sync(all_bytes.c_str(), nullptr, true);
  });
  const Counts shown = counts(run);
  EXPECT_EQ(shown.size(), 5U);
  EXPECT_THAT(shown, IsSupersetOf(Counts{
                         {main_track + "(unnamed)", 1},
                         {main_track + "a \"b\" \\ é", 1},
                         {main_track + (is_chrome() ? "bad \uFFFD\n" : "bad \\xff\\n"), 1}}));
  if (is_chrome()) {
    EXPECT_TRUE(nlohmann::json::accept(run.folder.read("")));  // It is strict about UTF-8.
  }
}

TEST_P(Timelines, KilledRunLeavesATraceThatOpens) {
  const MockRun run(library(), [](MockKokkos& kokkos) {
    kokkos.push("never ends");
    for (int launch = 0; launch < 10000; ++launch) kokkos.parallel_for("work");
    std::raise(SIGKILL);
  });
  EXPECT_EQ(run.status, 128 + SIGKILL);
  EXPECT_THAT(counts(run), ElementsAre(Pair(main_track + "work", testing::Gt(5000))));
}

TEST_P(Timelines, FinalizeFromASignalHandlerLeavesWholeRecords) {
  static const MockKokkos* interrupted = nullptr;
  // Where the signal lands is chance, so there are several tries.
  for (unsigned microseconds = 500; microseconds < 1500; microseconds += 100) {
    const MockRun run(library(), [&](MockKokkos& kokkos) {
      interrupted = &kokkos;
      kokkos.push("outer");
      for (int launch = 0; launch < 1500; ++launch) kokkos.parallel_for("work");  // Warms up.
      std::signal(SIGALRM, [](int /*signal*/) {
        interrupted->finalize();
        _exit(0);
      });
      ualarm(microseconds, 0);
      for (;;) kokkos.parallel_for("work");
    });
    Counts shown = counts(run);
    shown.erase(lane + "work (unfinished)");
    const std::string outer = main_track + "outer (unfinished)";
    EXPECT_THAT(shown, ElementsAre(Pair(outer, 1), Pair(outer + "/work", testing::Ge(1500))));
  }
}

TEST_P(Timelines, UnwritableFolderCostsOneMessage) {
  const Sandbox elsewhere;
  elsewhere.write("a file", "");
  const MockRun run(library(), one_of_every_kind,
                    {{"KOKKOS_TOOLS_OUTPUT_DIR", elsewhere.path("a file/traces")}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_of(run.err), ElementsAre(HasSubstr("cannot write " + elsewhere.path())));
  EXPECT_THAT(run.folder.files(), IsEmpty());
}

}  // namespace
}  // namespace kp::test
