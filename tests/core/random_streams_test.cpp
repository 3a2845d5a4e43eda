// What must hold for any stream of events, however unbalanced. Each seed gives one stream.
#include <gmock/gmock.h>

#include <array>
#include <nlohmann/json.hpp>
#include <random>
#include <thread>

#include "formats/dat.hpp"
#include "formats/profile_json.hpp"
#include "support/mock_kokkos.hpp"
#include "support/reports.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

enum class Action {
  begin_kernel,
  end_newest,
  end_any,
  push,
  pop,
  begin_copy,
  end_copy,
  fence,
  allocate,
  free,
  throws
};

struct Step {
  Action action;
  std::string label;
  std::size_t pick;
  bool on_another_thread;
};

class RandomStream {
 public:
  /// In an orderly stream, all is on one thread and ends in order, unless a kernel throws.
  RandomStream(unsigned seed, bool orderly) : random_(seed) {
    if (orderly) {
      while (steps_.size() < 400) add_nested(0);
      return;
    }
    for (int step = 0; step < 400; ++step)
      add(static_cast<Action>(random_() % 11), random_() % 8 == 0);
  }

  std::uint64_t count(std::initializer_list<Action> actions, const std::string& label) const {
    return static_cast<std::uint64_t>(
        std::count_if(steps_.begin(), steps_.end(), [&](const Step& step) {
          return step.label == label && std::count(actions.begin(), actions.end(), step.action) > 0;
        }));
  }

  void send(const MockKokkos& kokkos) const {
    std::vector<std::uint64_t> open;
    for (const Step& step : steps_) {
      if (step.on_another_thread) {
        std::thread([&] { send(kokkos, step, open); }).join();
      } else {
        send(kokkos, step, open);
      }
    }
  }

  static constexpr std::array labels{"a", "b", "\"c\"\n"};

 private:
  void add(Action action, bool on_another_thread = false) {
    steps_.push_back({action, labels.at(random_() % labels.size()), random_(), on_another_thread});
  }

  /// A kernel throws only where no other kernel or copy is open.
  void add_nested(int depth, bool may_throw = true) {
    const auto around = [&](Action begin, Action end) {
      add(begin);
      for (auto children = random_() % 4; depth < 4 && children > 0; --children)
        add_nested(depth + 1, may_throw && begin == Action::push);
      add(end);
    };
    switch (random_() % 6) {
      case 0:
        return around(Action::push, Action::pop);
      case 1:
        return around(Action::begin_copy, Action::end_copy);
      case 2:
        return add(may_throw ? Action::throws : Action::fence);
      default:
        return around(Action::begin_kernel, Action::end_newest);
    }
  }

  static void send(const MockKokkos& kokkos, const Step& step, std::vector<std::uint64_t>& open) {
    const auto end_at = [&](std::size_t index) {
      kokkos.end_for(open[index]);
      open.erase(open.begin() + static_cast<std::ptrdiff_t>(index));
    };
    switch (step.action) {
      case Action::begin_kernel:
        return open.push_back(kokkos.begin_for(step.label));
      case Action::throws:
        return static_cast<void>(kokkos.begin_for(step.label));
      case Action::end_newest:
        return open.empty() ? kokkos.end_for(step.pick) : end_at(open.size() - 1);
      case Action::end_any:
        return open.empty() ? kokkos.end_for(step.pick) : end_at(step.pick % open.size());
      case Action::push:
        return kokkos.push(step.label);
      case Action::pop:
        return kokkos.pop();
      case Action::begin_copy:
        return kokkos.begin_copy(step.label, "source", 8);
      case Action::end_copy:
        return kokkos.tool.end_deep_copy();
      case Action::fence:
        return kokkos.fence(step.label);
      case Action::allocate:
        return kokkos.allocate(step.label, step.pick % 8, step.pick % 1000);
      case Action::free:
        return kokkos.free(step.label, step.pick % 8, step.pick % 1000);
    }
  }

  std::mt19937 random_;
  std::vector<Step> steps_;
};

void expect_calls_conserved(const RandomStream& stream, const Profile& profile,
                            const KernelTable& table) {
  std::map<std::pair<Kind, std::string>, std::array<std::uint64_t, 3>> in_tree_histogram_and_table;
  for (const CallNode& node : profile.tree) {
    auto& calls = in_tree_histogram_and_table[{node.kind, node.label}];
    calls[0] += node.timing.calls;
    for (const auto bucket : node.timing.durations.buckets()) calls[1] += bucket.calls;
  }
  for (const KernelRow& row : table.rows)
    in_tree_histogram_and_table[{row.kind, row.label}][2] = row.timing.calls;
  for (const std::string label : RandomStream::labels) {
    const auto calls = [&](Kind kind) { return in_tree_histogram_and_table[{kind, label}]; };
    EXPECT_THAT(calls(Kind::parallel_for),
                testing::Each(stream.count({Action::begin_kernel, Action::throws}, label)));
    EXPECT_THAT(calls(Kind::region), testing::Each(stream.count({Action::push}, label)));
    EXPECT_EQ(calls(Kind::fence)[0], stream.count({Action::fence}, label));
  }
}

void expect_children_within_parents(const Profile& profile) {
  std::vector<double> seconds_left(profile.tree.size(), profile.seconds);
  for (std::size_t index = 1; index < profile.tree.size(); ++index) {
    const CallNode& node = profile.tree[index];
    seconds_left[index] = node.timing.seconds;
    seconds_left[node.parent] -= node.timing.seconds;
    EXPECT_GT(node.timing.calls, 0U);
  }
  constexpr double rounding = 1e-7;
  EXPECT_THAT(seconds_left, testing::Each(testing::Ge(-rounding)));
}

void check_stream(unsigned seed, bool orderly, const std::string& listeners) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  const RandomStream stream(seed, orderly);
  const MockRun run(
      tools({"profile", "kernel_timer", "space_time_stack"}) + listeners,
      [&](MockKokkos& kokkos) { stream.send(kokkos); },
      {{"KOKKOS_TOOLS_GLOBALFENCES", std::to_string(seed % 2)}}, MockOptions::no_threshold());
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, testing::Not(testing::ContainsRegex("failed|was lost")));
  EXPECT_THAT(run.out, testing::Not(testing::ContainsRegex("nan|inf|[ %]-[0-9]")));
  EXPECT_EQ(lines_with(run.out, "probe 7: push").size(),
            lines_with(run.out, "probe 7: pop").size());
  for (const std::string& name : run.folder.files(".json")) {
    EXPECT_TRUE(nlohmann::json::accept(read_file(run.folder.path(name)))) << name;
  }
  const Profile profile = from_profile_json(run.folder.read(".kp.json")).value();
  expect_calls_conserved(stream, profile, from_dat(run.folder.read(".dat")));
  if (orderly) expect_children_within_parents(profile);
}

std::string every_listener() {
  return ';' + tools({"memory_events", "kernel_logger", "chrome_tracing", "perfetto_connector"}) +
         ';' + test_tool("foreign_probe_a");
}

TEST(RandomStreams, OrderlyOnesKeepChildrenWithinTheirParents) {
  for (unsigned seed = 0; seed < 30; ++seed)
    check_stream(seed, true, seed % 3 == 0 ? every_listener() : "");
}

TEST(RandomStreams, UnbalancedOnesLoseNoCall) {
  for (unsigned seed = 0; seed < 30; ++seed)
    check_stream(seed, false, seed % 3 == 0 ? every_listener() : "");
}

}  // namespace
}  // namespace kp::test
