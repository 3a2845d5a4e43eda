// The fast path is a shortcut, and must record just what the general path does.
#include "record/fast_path.hpp"

#include <gmock/gmock.h>

#include "support/kokkos_profile.hpp"
#include "support/random_stream.hpp"
#include "support/replay.hpp"
#include "support/reports.hpp"

namespace kp::test {
namespace {

Calls counts_under(const std::string& list, const Application& application) {
  const MockRun run(list, application);
  EXPECT_EQ(run.status, 0);
  return counts_in(profile_of_kokkos(run.folder.read(".kp.json")));
}

/// The logger sends every event down the general path.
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

/// Unlike the mock's own, this may be inside a kernel, as one for another instance is.
void fence(const MockKokkos& kokkos, const char* label = "Kokkos::deep_copy: fence") {
  std::uint64_t id = 0;
  kokkos.tool.begin_fence(label, serial_device, &id);
  kokkos.tool.end_fence(id);
}

void reduce(const MockKokkos& kokkos, const char* label) {
  kokkos.parallel_reduce(label, [&] { fence(kokkos, "Kokkos::Impl::ParallelReduce"); });
}

void copy(const MockKokkos& kokkos) {
  kokkos.copy("a", "bc", 8, [&] { fence(kokkos); });
}

void throw_and_go_on(const MockKokkos& kokkos, bool launches_next) {
  kokkos.push("throws");
  kokkos.begin_for("work");
  if (launches_next) kokkos.parallel_for("work");
  fence(kokkos);
  copy(kokkos);
  kokkos.pop();
}

/// Each has a near twin, which a prediction could mistake for it.
std::vector<std::function<void()>> pieces_with_waits(const MockKokkos& kokkos) {
  const auto launch_between_fences = [&] {
    fence(kokkos);
    kokkos.parallel_for("work");
    fence(kokkos);
  };
  const auto fence_twice = [&] {
    fence(kokkos);
    fence(kokkos);
  };
  const auto throw_from_fence = [&] {
    std::uint64_t id = 0;
    kokkos.tool.begin_fence("Kokkos::deep_copy: fence", serial_device, &id);
    kokkos.parallel_for("work");
  };
  return {[&] { fence(kokkos); },
          [&] { kokkos.fence("wait"); },
          [&] { kokkos.fence("wait longer"); },
          [&] { kokkos.parallel_for("work"); },
          [&] { kokkos.parallel_for("work", [&] { fence(kokkos); }); },
          [&] { kokkos.parallel_for("work", [&] { copy(kokkos); }); },
          [&] { reduce(kokkos, "dot"); },
          [&] { reduce(kokkos, "norm"); },
          [&] { copy(kokkos); },
          [&] { kokkos.copy("ab", "c", 8, [&] { fence(kokkos); }); },
          [&] { kokkos.copy("a", "bc", 0, [&] { fence(kokkos); }); },
          [&] { kokkos.copy("a", "bc", 8, [&] { kokkos.fence("wait"); }); },
          [=, &kokkos] { kokkos.copy("a", "bc", 8, launch_between_fences); },
          [=, &kokkos] { kokkos.copy("a", "bc", 8, fence_twice); },
          [=, &kokkos] { kokkos.copy("a", "bc", 8, throw_from_fence); },
          [&] { throw_and_go_on(kokkos, false); },
          [&] { throw_and_go_on(kokkos, true); }};
}

TEST(FastPath, RecordsFencesAndCopiesAsTheGeneralPathDoes) {
  expect_same_on_both_paths([](MockKokkos& kokkos) {
    const auto pieces = pieces_with_waits(kokkos);
    for (const auto& first : pieces) {
      for (const auto& second : pieces) {
        for (const auto* piece : {&first, &second, &first, &second, &first}) (*piece)();
      }
    }
  });
}

// Without the rest, the tests above would also pass if no event ever took the fast path.
TEST(FastPath, TakesARepeatedLaunchWhileItsTicketIsValid) {
  Recorder recorder;
  const Clock clock;
  const auto stack = std::make_unique<SpanStack>(recorder);
  const FastPath fast(*stack);
  const auto node_for = [&](const char* label, Kind kind = Kind::parallel_for,
                            std::uint32_t device = serial_device) {
    return fast.node_for_kernel(kind, label, device);
  };
  stack->open({{&recorder.labels.intern("work"), {Kind::parallel_for}}, 1, serial_device, true},
              clock);
  fast.admit_kernel();
  EXPECT_EQ(node_for("work"), nullptr) << "It would be nested";
  EXPECT_TRUE(fast.may_close_kernel(1));
  stack->close_top(*stack->top(), clock.now());

  EXPECT_EQ(node_for("other"), nullptr);
  EXPECT_EQ(node_for("work", Kind::parallel_scan), nullptr);
  EXPECT_EQ(node_for("work", Kind::parallel_for, cuda_device), nullptr);
  Node* node = node_for("work");
  ASSERT_NE(node, nullptr);
  fast.open_kernel(*node, 2, serial_device, clock);
  EXPECT_EQ(stack->running_host_kernels(), 1);
  ASSERT_TRUE(fast.may_close_kernel(2));
  fast.close_kernel(clock.now());
  EXPECT_EQ(stack->running_host_kernels(), 0);
  EXPECT_EQ(node->totals.calls, 2U);

  stack->request_general_path();
  EXPECT_EQ(node_for("work"), nullptr);
  stack->apply_cross_thread_requests();
  EXPECT_EQ(node_for("work"), nullptr);
}

class FastWaits : public testing::Test {
 protected:
  /// Begins a span, and returns whether it could have taken the fast path.
  bool begin(Kind kind, const std::string& text) {
    const auto has_label = [&](const Node& node) { return node.key.label->text == text; };
    const bool is_known = fast_.node_for_wait(kind, 0, has_label) != nullptr;
    stack_->open({{&recorder_.labels.intern(text), {kind}}, ++id_, 0, true}, clock_);
    fast_.admit_wait();
    return is_known;
  }
  void end() { stack_->close_top(*stack_->top(), clock_.now()); }

  int misses_of_fences(const std::string& letters) {
    int misses = 0;
    for (const char letter : letters) {
      misses += begin(Kind::fence, {letter}) ? 0 : 1;
      end();
    }
    return misses;
  }

  Recorder recorder_;
  Clock clock_;
  std::unique_ptr<SpanStack> stack_ = std::make_unique<SpanStack>(recorder_);
  FastPath fast_{*stack_};
  std::uint64_t id_ = 0;
};

TEST_F(FastWaits, IncludeKokkossFenceInACopyWhileTheTicketsAreValid) {
  const auto copy = [&] {
    const bool knows_copy = begin(Kind::copy, "route");
    const bool knows_fence = begin(Kind::fence, "Kokkos::deep_copy: fence");
    EXPECT_EQ(fast_.wait_to_close(Kind::copy), nullptr);
    EXPECT_EQ(fast_.wait_to_close(Kind::fence), stack_->top());
    end();
    end();
    return std::pair(knows_copy, knows_fence);
  };
  copy();
  copy();
  EXPECT_EQ(copy(), std::pair(true, true));

  begin(Kind::copy, "route");
  stack_->request_general_path();
  stack_->apply_cross_thread_requests();
  EXPECT_EQ(fast_.wait_to_close(Kind::copy), nullptr);
  EXPECT_FALSE(begin(Kind::fence, "Kokkos::deep_copy: fence"));
}

// A kernel that a filter rejects has no node, so what is inside has the same nodes at any depth.
TEST_F(FastWaits, KeepToTheLimitOnNestedOperations) {
  const auto knows_fence_in_region = [&] {
    stack_->open({{&recorder_.labels.intern("region"), {Kind::region}}, ++id_, 0, true}, clock_);
    return begin(Kind::fence, "wait");
  };
  for (const bool is_known : {false, true}) {
    EXPECT_EQ(knows_fence_in_region(), is_known);
    end();
    end();
  }
  const Label& rejected = recorder_.labels.intern("rejected");
  for (std::size_t depth = 0; depth < limits::nested_operations; ++depth)
    stack_->open({{&rejected, {Kind::parallel_for}}, ++id_, 0, false}, clock_);
  EXPECT_FALSE(knows_fence_in_region());
}

// The copy may have thrown. A rejected kernel shows that, and leaves the prediction as it was.
TEST_F(FastWaits, LeaveOutAFenceAfterTheThreadHasMovedOnFromTheCopy) {
  const auto knows_fence_in_copy = [&](bool moves_on) {
    begin(Kind::copy, "route");
    if (moves_on) {
      stack_->open({{&recorder_.labels.intern("rejected"), {Kind::parallel_for}}, ++id_}, clock_);
      end();
    }
    const bool is_known = begin(Kind::fence, "Kokkos::deep_copy: fence");
    end();
    end();
    return is_known;
  };
  knows_fence_in_copy(false);
  EXPECT_TRUE(knows_fence_in_copy(false));
  EXPECT_FALSE(knows_fence_in_copy(true));
}

TEST_F(FastWaits, AreFoundAfterALoopOrABranch) {
  const std::string step = "abbbcacd";
  EXPECT_GT(misses_of_fences(step + step), 0);
  EXPECT_EQ(misses_of_fences(step + step), 0);
}

TEST_F(FastWaits, AreFoundAfterOneThatUpToFourPlacesShare) {
  misses_of_fences("sasbscsdsasbscsd");
  EXPECT_EQ(misses_of_fences("sdsasasbsdscsa"), 0);
  EXPECT_EQ(misses_of_fences("se"), 1);
  EXPECT_EQ(misses_of_fences("sb"), 1 + 1) << "The new one has pushed out the least recent";
}

}  // namespace
}  // namespace kp::test
