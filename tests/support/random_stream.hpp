#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <thread>

#include "kp/kind.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {

/// A few hundred events of every kind, and what a tool must make of them. A seed gives one stream.
class RandomStream {
 public:
  enum class Shape {
    balanced,    ///< All is on one thread, and ends in order.
    throwing,    ///< The same, but for kernels that never end.
    unbalanced,  ///< Any event can come at any time, on any thread.
  };

  static constexpr std::array labels{"a", "b", "\"c\"\n"};

  /// Seeds take turns at the shapes.
  explicit RandomStream(unsigned seed)
      : shape_(static_cast<Shape>(seed % 3)), allocates_in_kernels_(seed % 4 > 1), random_(seed) {
    while (steps_.size() < 400) {
      if (shape_ != Shape::unbalanced) {
        add_nested(0, false);
      } else {
        add(static_cast<Action>(random_() % (static_cast<unsigned>(Action::other) + 1)));
        steps_.back().on_another_thread = random_() % 8 == 0;
      }
    }
  }

  Shape shape() const { return shape_; }
  /// Or in copies. Half of the streams that nest do.
  bool allocates_in_kernels() const { return allocates_in_kernels_; }

  void operator()(const MockKokkos& kokkos) const {
    Open open;
    for (const Step& step : steps_) {
      if (step.on_another_thread) {
        std::thread([&] { send(kokkos, step, open); }).join();
      } else {
        send(kokkos, step, open);
      }
    }
  }

  /// How many spans begin: of one label, or else of all.
  std::uint64_t calls(Kind kind, const std::string& label = "") const {
    return count([&](const Step& step) {
      return step.begins(kind) && (label.empty() || step.label == label);
    });
  }

  std::uint64_t launches(const std::string& label = "") const {
    std::uint64_t sum = 0;
    for (const Kind kind : kernel_kinds) sum += calls(kind, label);
    return sum;
  }

  /// For a balanced stream: how many spans have no other around them, how many one, and so on.
  const std::map<std::size_t, std::uint64_t>& calls_by_depth() const { return calls_by_depth_; }

  std::uint64_t allocations() const {
    return count([](const Step& step) { return step.action == Action::allocate; });
  }

  std::uint64_t frees() const {
    return count([](const Step& step) { return step.action == Action::free; });
  }

  /// A whole number of MiB.
  std::uint64_t peak_bytes() const {
    std::map<std::uintptr_t, std::uint64_t> live;
    std::uint64_t peak = 0;
    for (const Step& step : steps_) {
      if (step.action == Action::allocate) live[step.address()] = step.bytes();
      if (step.action == Action::free) live.erase(step.address());
      std::uint64_t total = 0;
      for (const auto& block : live) total += block.second;
      peak = std::max(peak, total);
    }
    return peak;
  }

 private:
  static constexpr std::array kernel_kinds{Kind::parallel_for, Kind::parallel_reduce,
                                           Kind::parallel_scan, Kind::single};

  enum class Action {
    begin_kernel,
    end_newest,
    end_any,
    throws,
    push,
    pop,
    begin_copy,
    end_copy,
    fence,
    allocate,
    free,
    other,  ///< An event of a section or a DualView, or a mark.
  };

  struct Step {
    Action action;
    std::string label;
    std::size_t pick;
    bool on_another_thread = false;

    std::size_t kernel_kind() const { return pick % kernel_kinds.size(); }
    std::uintptr_t address() const { return 1 + pick % 8; }
    std::uint64_t bytes() const { return (pick / 8 % 100) << 20U; }

    bool begins(Kind kind) const {
      if (action == Action::begin_kernel || action == Action::throws)
        return kind == kernel_kinds.at(kernel_kind());
      return (action == Action::push && kind == Kind::region) ||
             (action == Action::begin_copy && kind == Kind::copy) ||
             (action == Action::fence && kind == Kind::fence);
    }
  };

  struct Open {
    std::vector<std::function<void()>> kernel_ends;
    std::vector<std::uint32_t> sections;
  };

  template <class Test>
  std::uint64_t count(Test test) const {
    return static_cast<std::uint64_t>(std::count_if(steps_.begin(), steps_.end(), test));
  }

  void add(Action action) {
    steps_.push_back({action, labels.at(random_() % labels.size()), random_()});
  }

  /// A kernel throws only where no other kernel or copy is open.
  void add_nested(std::size_t depth, bool in_kernel) {
    const auto around = [&](Action begin, Action end) {
      ++calls_by_depth_[depth];
      add(begin);
      for (auto children = random_() % 5; depth < 4 && children > 0; --children)
        add_nested(depth + 1, in_kernel || begin != Action::push);
      add(end);
    };
    switch (random_() % 10) {
      case 0:
      case 1:
        return around(Action::push, Action::pop);
      case 2:
        return around(Action::begin_copy, Action::end_copy);
      case 3:
        ++calls_by_depth_[depth];
        return add(shape_ == Shape::throwing && !in_kernel ? Action::throws : Action::fence);
      case 4:
        return add(in_kernel && !allocates_in_kernels_ ? Action::free : Action::allocate);
      case 5:
        return add(Action::free);
      case 6:
        return add(Action::other);
      default:
        return around(Action::begin_kernel, Action::end_newest);
    }
  }

  /// Returns what ends it.
  static std::function<void()> begin_kernel(const abi::Callbacks& tool, const Step& step) {
    const std::array begins{tool.begin_parallel_for, tool.begin_parallel_reduce,
                            tool.begin_parallel_scan, tool.begin_single};
    const std::array ends{tool.end_parallel_for, tool.end_parallel_reduce, tool.end_parallel_scan,
                          tool.end_single};
    std::uint64_t id = 0;
    begins.at(step.kernel_kind())(step.label.c_str(), serial_device, &id);
    return [end = ends.at(step.kernel_kind()), id] { end(id); };
  }

  static void end_kernel(const MockKokkos& kokkos, const Step& step, Open& open) {
    auto& ends = open.kernel_ends;
    if (ends.empty()) return kokkos.end_for(step.pick);
    const std::size_t index =
        step.action == Action::end_any ? step.pick % ends.size() : ends.size() - 1;
    ends[index]();
    ends.erase(ends.begin() + static_cast<std::ptrdiff_t>(index));
  }

  /// Sections are used out of turn in every shape, since they need not nest.
  static void send_other(const abi::Callbacks& tool, const Step& step, Open& open) {
    if (open.sections.size() < 3) tool.create_profile_section("s", &open.sections.emplace_back());
    const std::uint32_t section = open.sections[step.pick / 8 % open.sections.size()];
    const std::size_t choice = step.pick % 8;
    if (choice < 3) return tool.start_profile_section(section);
    if (choice < 5) return tool.stop_profile_section(section);
    if (choice == 5) return tool.profile_event(step.label.c_str());
    if (choice == 6 && step.pick % 3 == 0) return tool.destroy_profile_section(section);
    (choice == 6 ? tool.dual_view_sync : tool.dual_view_modify)(step.label.c_str(), nullptr, true);
  }

  static void send(const MockKokkos& kokkos, const Step& step, Open& open) {
    switch (step.action) {
      case Action::begin_kernel:
        return open.kernel_ends.push_back(begin_kernel(kokkos.tool, step));
      case Action::throws:
        return static_cast<void>(begin_kernel(kokkos.tool, step));
      case Action::end_newest:
      case Action::end_any:
        return end_kernel(kokkos, step, open);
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
        return kokkos.allocate(step.label, step.address(), step.bytes());
      case Action::free:
        return kokkos.free(step.label, step.address(), step.bytes());
      case Action::other:
        return send_other(kokkos.tool, step, open);
    }
  }

  Shape shape_;
  bool allocates_in_kernels_;
  std::mt19937 random_;
  std::vector<Step> steps_;
  std::map<std::size_t, std::uint64_t> calls_by_depth_;
};

}  // namespace kp::test
