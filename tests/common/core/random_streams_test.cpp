// What must hold for any stream of events, however unbalanced. The traces and the connectors have
// further checks beside their own tests.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/dat.hpp"
#include "formats/timer_json.hpp"
#include "kokkos/copy_route.hpp"
#include "support/kokkos_profile.hpp"
#include "support/random_stream.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using Shape = RandomStream::Shape;

template <class Check>
void for_seeds(unsigned seeds, Check check) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    check(RandomStream(seed), Environment{{"KOKKOS_TOOLS_GLOBALFENCES", std::to_string(seed % 2)}});
  }
}

void expect_valid_output(const MockRun& run) {
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, testing::Not(testing::ContainsRegex("failed|was lost")));
  EXPECT_THAT(run.out, testing::Not(testing::ContainsRegex("nan|inf|[ %]-[0-9]")));
  for (const std::string& name : run.folder.files(".json")) {
    EXPECT_TRUE(nlohmann::json::accept(read_file(run.folder.path(name)))) << name;
  }
}

void expect_table_has_every_call(const RandomStream& stream, const KernelTable& table) {
  for (const KernelRow& row : table.rows)
    EXPECT_EQ(row.timing.calls, stream.calls(row.kind, row.label)) << row.label;
  EXPECT_EQ(KernelTotals(table).calls, stream.launches());
}

/// Of the kernels, by label.
Calls launches_in(const Profile& profile) {
  Calls launches;
  for (const CallNode& node : profile.tree) {
    if (is_kernel(node.kind)) launches[node.label] += node.timing.calls;
  }
  return launches;
}

void expect_other_calls_conserved(const RandomStream& stream, const Profile& profile) {
  std::map<std::pair<Kind, std::string>, std::uint64_t> calls;
  for (const CallNode& node : profile.tree) {
    const std::string_view label =
        node.kind == Kind::copy ? CopyRoute::of(node.label).to : node.label;
    calls[{node.kind, std::string(label)}] += node.timing.calls;
    std::uint64_t in_histogram = 0;
    for (const auto bucket : node.timing.durations.buckets()) in_histogram += bucket.calls;
    EXPECT_EQ(in_histogram, node.kind < Kind::copy ? node.timing.calls : 0);
  }
  for (const std::string label : RandomStream::labels) {
    for (const Kind kind : {Kind::region, Kind::copy, Kind::fence})
      EXPECT_EQ((calls[{kind, label}]), stream.calls(kind, label)) << kind_name(kind);
  }
}

void expect_children_within_parents(const RandomStream& stream, const Profile& profile) {
  if (stream.shape() == Shape::unbalanced) return;
  std::vector<double> seconds_left(profile.tree.size(), profile.seconds);
  for (std::size_t index = 1; index < profile.tree.size(); ++index) {
    const CallNode& node = profile.tree[index];
    seconds_left[index] = node.timing.seconds;
    seconds_left[node.parent] -= node.timing.seconds;
    // A kernel that has thrown once is left out of the paths of all its calls' allocations.
    EXPECT_TRUE(node.timing.calls > 0 ||
                (stream.shape() != Shape::balanced && stream.allocates_in_kernels() &&
                 node.timing.seconds == 0));
  }
  constexpr double rounding = 1e-7;
  EXPECT_THAT(seconds_left, testing::Each(testing::Ge(-rounding)));
}

std::map<std::size_t, std::uint64_t> calls_by_depth(const CallTree& tree) {
  std::map<std::size_t, std::uint64_t> calls;
  std::vector<std::size_t> depth_of_children(tree.size());
  for (std::size_t index = 1; index < tree.size(); ++index) {
    calls[depth_of_children[tree[index].parent]] += tree[index].timing.calls;
    depth_of_children[index] = depth_of_children[tree[index].parent] + 1;
  }
  return calls;
}

void expect_reports_are_right(const RandomStream& stream, const MockRun& run) {
  const Profile profile = profile_of_kokkos(run.folder.read(".kp.json"));
  expect_table_has_every_call(stream, flatten(profile));
  expect_other_calls_conserved(stream, profile);
  expect_children_within_parents(stream, profile);
  if (stream.shape() == Shape::balanced) {
    EXPECT_EQ(calls_by_depth(profile.tree), stream.calls_by_depth());
  }
  EXPECT_EQ(profile.memory.at(0).peak_bytes, stream.peak_bytes());

  const KernelTable table = from_dat(run.folder.read(".dat"));
  expect_table_has_every_call(stream, table);
  EXPECT_EQ(table.rows.size(), flatten(profile).rows.size());
  expect_table_has_every_call(stream, from_timer_json(run.folder.read("-0.json")));

  std::uint64_t in_stack = 0;
  for (const auto& [path, calls] : calls_of(top_down_rows(run.out))) in_stack += calls;
  EXPECT_EQ(in_stack, stream.launches() + stream.calls(Kind::region) + stream.calls(Kind::copy));
}

void expect_logs_have_every_event(const RandomStream& stream, const MockRun& run) {
  const auto printed = [&](const char* part) { return lines_with(run.out, part).size(); };
  EXPECT_EQ(printed("KokkosP: Executing "), stream.launches() + stream.calls(Kind::fence));
  EXPECT_EQ(printed("KokkosP: Entering "), stream.calls(Kind::region));
  EXPECT_EQ(printed("KokkosP: DeepCopy<"), stream.calls(Kind::copy));
  EXPECT_EQ(printed("KokkosP: Allocate<"), stream.allocations());
  EXPECT_EQ(printed("KokkosP: Deallocate<"), stream.frees());
  if (stream.shape() == Shape::balanced) {
    EXPECT_EQ(printed(" is completed."), printed("KokkosP: Executing "));
    EXPECT_EQ(printed("KokkosP: Exiting "), stream.calls(Kind::region));
  }

  EXPECT_EQ(printed(": begin parallel_") + printed(": begin single"), stream.launches());
  EXPECT_EQ(printed(": push "), stream.calls(Kind::region));
  EXPECT_EQ(printed(": pop "), stream.calls(Kind::region));

  const std::string events = run.folder.read(".mem_events");
  EXPECT_EQ(lines_with(events, " Allocate ").size(), stream.allocations());
  EXPECT_EQ(lines_with(events, " DeAllocate ").size(), stream.frees());
  EXPECT_EQ(lines_with(events, "PushRegion").size(), stream.calls(Kind::region));
  EXPECT_EQ(lines_with(events, "PopRegion").size(), stream.calls(Kind::region));
}

void expect_usage_has_the_peak(const RandomStream& stream, const MockRun& run) {
  const Lines rows = lines_of(run.folder.read(".memspace_usage"));
  double highest = 0;
  for (auto row = rows.begin() + 2; row != rows.end(); ++row) {
    highest = std::max(highest, std::stod(words_of(*row).at(1)));
    EXPECT_EQ(std::stod(words_of(*row).at(2)), highest);
  }
  EXPECT_EQ(highest, static_cast<double>(stream.peak_bytes() >> 20U));
}

std::string every_reporter() {
  return tools({"profile", "kernel_timer", "kernel_timer_json", "space_time_stack"});
}

TEST(RandomStreams, EachToolAloneEndsWell) {
  for (const std::string& library : built_tools()) {
    SCOPED_TRACE(library);
    for_seeds(3, [&](const RandomStream& stream, const Environment& environment) {
      const MockRun run(library, stream, environment);
      expect_valid_output(run);
      if (library == tool("memory_usage")) expect_usage_has_the_peak(stream, run);
    });
  }
}

TEST(RandomStreams, ReportsLoseNoCall) {
  for_seeds(36, [](const RandomStream& stream, const Environment& environment) {
    const MockRun run(every_reporter(), stream, environment, MockOptions::no_threshold());
    expect_valid_output(run);
    expect_reports_are_right(stream, run);
  });
}

TEST(RandomStreams, LogsAndReportsTogetherLoseNoEvent) {
  const std::string listeners =
      tools({"memory_events", "kernel_logger", "chrome_tracing", "perfetto_connector"});
  for_seeds(18, [&](const RandomStream& stream, const Environment& environment) {
    const MockRun run(every_reporter() + ';' + listeners + ';' + test_tool("foreign_probe_a"),
                      stream, environment, MockOptions::no_threshold());
    expect_valid_output(run);
    expect_reports_are_right(stream, run);
    expect_logs_have_every_event(stream, run);
    expect_usage_has_the_peak(stream, run);
  });
}

TEST(RandomStreams, SelectorsPassOnTheirChoiceOfKernelsAndAllElse) {
  const Sandbox settings;
  settings.write("patterns", "a|b\n");
  for_seeds(18, [&](const RandomStream& stream, Environment environment) {
    environment["KOKKOSP_KERNEL_FILTER"] = settings.path("patterns");
    environment["KOKKOS_TOOLS_SAMPLER_SKIP"] = "2";
    const MockRun run(tools({"kernel_timer", "kernel_filter", "kernel_timer_json", "kokkos_sampler",
                             "profile", "kernel_logger"}),
                      stream, environment);
    expect_valid_output(run);
    expect_table_has_every_call(stream, from_dat(run.folder.read(".dat")));
    EXPECT_EQ(KernelTotals(from_timer_json(run.folder.read("-0.json"))).calls,
              stream.launches("a") + stream.launches("b"));

    const Calls sampled{{"a", stream.launches("a") / 3}, {"b", stream.launches("b") / 3}};
    const Profile profile = profile_of_kokkos(run.folder.read(".kp.json"));
    EXPECT_EQ(launches_in(profile), sampled);
    expect_other_calls_conserved(stream, profile);
    expect_children_within_parents(stream, profile);
    EXPECT_EQ(lines_with(run.out, " kernel on device ").size(), sampled.at("a") + sampled.at("b"));
  });
}

}  // namespace
}  // namespace kp::test
