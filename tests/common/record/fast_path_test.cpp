// The fast path is a shortcut, and must record just what the general path does.
#include <gmock/gmock.h>

#include "record/span_stack.hpp"
#include "support/kokkos_profile.hpp"
#include "support/random_stream.hpp"
#include "support/replay.hpp"
#include "support/reports.hpp"

namespace kp::test {
namespace {

/// All of a profile's call tree that does not depend on the clock, by call path.
Calls counts_under(const std::string& list, const Application& application) {
  const MockRun run(list, application);
  EXPECT_EQ(run.status, 0);
  const auto profile = profile_of_kokkos(run.folder.read(".kp.json"));
  Calls counts;
  std::vector<std::string> paths(profile.tree.size());
  for (std::size_t index = 1; index < paths.size(); ++index) {
    const CallNode& node = profile.tree[index];
    const std::string& path = paths[index] = paths[node.parent] + '/' + node.label + " [" +
                                             std::string(kind_name(node.kind)) + ", " +
                                             std::to_string(static_cast<int>(node.waste)) + ']';
    counts[path] += node.timing.calls;
    for (const auto bucket : node.timing.durations.buckets())
      counts[path + " in the histogram"] += bucket.calls;
  }
  for (const RepairNote& repair : profile.repairs) counts[repair.id] = repair.count;
  return counts;
}

/// The logger sends every launch down the general path.
void expect_same_on_both_paths(const Application& application) {
  const Calls fast = counts_under(tool("profile"), application);
  EXPECT_THAT(fast, testing::SizeIs(testing::Gt(10U)));
  EXPECT_EQ(fast, counts_under(tools({"profile", "kernel_logger"}), application));
}

TEST(FastPath, RecordsRealApplicationsAsTheGeneralPathDoes) {
  for (const char* name : {"examinimd-lj-np1", "sparta-collide-np1"}) {
    const std::string stream = recorded_stream(name);
    expect_same_on_both_paths([&](MockKokkos& kokkos) { replay(kokkos, stream); });
  }
}

TEST(FastPath, RecordsRandomStreamsAsTheGeneralPathDoes) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    expect_same_on_both_paths([stream = RandomStream(seed)](MockKokkos& kokkos) {
      for (int step = 0; step < 3; ++step) stream(kokkos);
    });
  }
}

// Without this, the two tests above would also pass if no launch ever took the fast path.
TEST(FastPath, TakesARepeatedLaunchWhileItsTicketIsValid) {
  Recorder recorder;
  const Clock clock;
  const auto stack = std::make_unique<SpanStack>(recorder);
  const auto node_for = [&](const char* label, Kind kind = Kind::parallel_for,
                            std::uint32_t device = serial_device) {
    return stack->node_for_fast_path(kind, label, device);
  };
  stack->open({{&recorder.labels.intern("work"), {Kind::parallel_for}}, 1, serial_device, true},
              clock);
  stack->admit_top_to_fast_path();
  EXPECT_EQ(node_for("work"), nullptr) << "It would be nested";
  EXPECT_FALSE(stack->may_close_fast(1));
  stack->close_top(*stack->top(), clock.now());

  EXPECT_EQ(node_for("other"), nullptr);
  EXPECT_EQ(node_for("work", Kind::parallel_scan), nullptr);
  EXPECT_EQ(node_for("work", Kind::parallel_for, cuda_device), nullptr);
  Node* node = node_for("work");
  ASSERT_NE(node, nullptr);
  stack->open_fast(*node, 2, serial_device, clock);
  EXPECT_EQ(stack->running_host_kernels(), 1);
  ASSERT_TRUE(stack->may_close_fast(2));
  stack->close_fast(clock.now());
  EXPECT_EQ(stack->running_host_kernels(), 0);
  EXPECT_EQ(node->totals.calls, 2U);

  stack->request_general_path();
  EXPECT_EQ(node_for("work"), nullptr);
  stack->apply_cross_thread_requests();
  EXPECT_EQ(node_for("work"), nullptr);
}

}  // namespace
}  // namespace kp::test
