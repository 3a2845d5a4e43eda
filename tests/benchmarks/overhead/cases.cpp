// What is measured, against what, and the targets.
#include "benchmarks/overhead/cases.hpp"

#include <filesystem>

#include "base/text/strings.hpp"
#include "support/sandbox.hpp"

namespace kp::test {
namespace {

Subject own(const std::string& name) { return {name, tool(name)}; }

class CaseList {
 public:
  explicit CaseList(const std::vector<std::string>& peers) {
    for (const std::string& path : peers)
      peers_.push_back({path, std::filesystem::absolute(path), true});
    add_kernels();
    add_instructions();
    if (std::filesystem::exists(test_tool("stand_in_cupti"))) add_gpu_steps();
    add_allocations();
    add_logs();
    add_memory();
    add_short_runs();
    if (const auto version = real_kokkos()) add_real_launches(*version);
  }

  std::deque<Case> cases;

 private:
  Case& add(const Work& work, const Subject& subject, Target target = {}, Case* base = nullptr,
            const std::string& base_name = "") {
    return cases.emplace_back(
        Case{work, subject, base, base_name, subject.is_peer ? Target{} : target});
  }

  Case& add_by_floor(const Work& work, const Subject& subject, Target target = {}) {
    return add(work, subject, target, &cases.front(), "floor");
  }

  std::vector<Subject> with_peers(std::vector<Subject> subjects) const {
    subjects.insert(subjects.end(), peers_.begin(), peers_.end());
    return subjects;
  }

  void add_kernels() {
    const Work one{"kernel", "A kernel's begin and end, writing included", "ns", kernel_ns};
    const Work two{"threads", "The same on each of two threads", "ns", two_thread_kernel_ns};
    add(one, floor_);
    for (const Subject& subject : {timer_, stack_, profile_, all_three_})
      add_by_floor(one, subject, {2.5, 1.5});
    const std::size_t reporters_end = cases.size();
    for (const Subject& subject : with_peers({chrome_, perfetto_}))
      add_by_floor(one, subject, {8, 4});
    const std::size_t end = cases.size();
    for (std::size_t index = 0; index < end; ++index) {
      const Target target = index == 0 ? Target{} : Target{index < reporters_end ? 1.2 : 1.3, 1};
      add(two, cases[index].subject, target, &cases[index], "one thread");
    }
    const Work apart{"processes", "The same in each of two processes: the hardware's share", "ns",
                     two_process_kernel_ns};
    for (std::size_t index = 0; index < end; ++index) {
      if (!cases[index].subject.is_peer)
        add(apart, cases[index].subject, {}, &cases[index], "one thread");
    }
  }

  void add_instructions() {
    const Work work{"instructions", "A kernel's begin and end, under Valgrind", "instructions",
                    kernel_instructions, false};
    add(work, floor_);
    add(work, timer_, {240, 150});
    add(work, profile_, {300, 200});
    add(work, chrome_, {800, 500});
    for (const Subject& subject : with_peers({perfetto_})) {
      if (!writes_memory_events(subject)) add(work, subject);
    }
  }

  void add_gpu_steps() {
    const std::string title = "A GPU program's step of 32 events, between a light run's bursts";
    // These fences do not wait, so a backlog would open and close by the clock. A listener to
    // allocations keeps it closed.
    const Subject profile{"profile, on the fast path", tools({"profile", "memory_usage"})};
    add_by_floor({"gpu-step", title, "ns", gpu_step_ns}, profile);
    add({"gpu-instructions", title + ", under Valgrind", "instructions", gpu_step_instructions,
         false},
        profile);
  }

  static Work allocations(const std::string& key, const std::string& title, std::size_t live,
                          Peak peak) {
    return {key, "An allocation and a free, " + title, "ns",
            [=](const std::string& list) { return allocation_ns(list, live, peak); }};
  }

  void add_allocations() {
    const auto add_all = [&](const Work& work, Target target) {
      for (const Subject& subject : with_peers({stack_, profile_})) {
        if (!writes_memory_events(subject)) add_by_floor(work, subject, target);
      }
    };
    add_all(allocations("few-views", "100 live Views", 100, Peak::stays), {5, 3});
    add_all(allocations("many-views", "16,000 live Views", 16'000, Peak::stays), {8, 4});
    add_all(allocations("growing", "16,000 live Views, each a new peak", 16'000, Peak::grows),
            {8, 4});
  }

  static bool writes_memory_events(const Subject& subject) {
    return contains(std::filesystem::path(subject.list).filename().string(), "memory_events");
  }

  void add_logs() {
    const Work work = allocations("log", "logged, writing included", 100, Peak::stays);
    Case* rival = nullptr;
    for (const Subject& peer : peers_) {
      if (writes_memory_events(peer)) rival = &add_by_floor(work, peer);
    }
    if (rival != nullptr) {
      add(work, events_, {1.0 / 3, 0.1}, rival, "peer");
    } else {
      add_by_floor(work, events_);
    }
    add_by_floor(work, own("memory_usage"));
  }

  static Work memory_after(const std::string& key, const std::string& title, std::size_t pairs) {
    return {key, "The process's peak memory after " + title + " such pairs", "MB",
            [=](const std::string& list) { return peak_megabytes(list, pairs); }, false};
  }

  void add_memory() {
    const Work shorter = memory_after("memory", "a million", 1'000'000);
    const Work longer = memory_after("memory-long", "ten million", 10'000'000);
    const std::size_t first = cases.size();
    for (const Subject& subject : with_peers({events_, stack_, profile_}))
      add(shorter, subject, {30});
    for (std::size_t index = first, end = cases.size(); index < end; ++index) {
      Case& added = add(longer, cases[index].subject, {1.05}, &cases[index], "a million");
      added.skip_if_base_over = 100;  // Ten times that might be more than the machine has.
    }
  }

  void add_short_runs() {
    const Work work{"load", "Loading, 60 kernels and Views, and finalizing", "ms", short_run_ms};
    for (const Subject& subject :
         with_peers({timer_, stack_, profile_, all_three_, chrome_, perfetto_, events_})) {
      add(work, subject, {5});
    }
  }

  void add_real_launches(const std::string& version) {
    const Work work{"kokkos", "An empty launch through Kokkos " + version, "ns", real_launch_ns};
    Case& alone = add(work, {"no tool", ""});
    for (const Subject& subject :
         with_peers({timer_, stack_, profile_, all_three_, chrome_, perfetto_})) {
      if (!writes_memory_events(subject)) add(work, subject, {}, &alone, "no tool");
    }
  }

  const Subject floor_{"floor", test_tool("floor")};
  const Subject timer_ = own("kernel_timer");
  const Subject stack_ = own("space_time_stack");
  const Subject profile_ = own("profile");
  const Subject all_three_{"all three", tools({"kernel_timer", "space_time_stack", "profile"})};
  const Subject chrome_ = own("chrome_tracing");
  const Subject perfetto_ = own("perfetto_connector");
  const Subject events_ = own("memory_events");
  std::vector<Subject> peers_;
};

}  // namespace

std::deque<Case> all_cases(const std::vector<std::string>& peers) {
  return std::move(CaseList(peers).cases);  // Moving a deque leaves its elements in place.
}

}  // namespace kp::test
