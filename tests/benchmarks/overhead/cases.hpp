#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "benchmarks/overhead/workloads.hpp"

namespace kp::test {

/// Upper limits on a ratio, or on the figure itself if there is none. 0 stands for no limit.
struct Target {
  double must = 0;
  double aim = 0;
};

struct Work {
  std::string key;  ///< For picking cases.
  std::string title;
  std::string unit;
  std::function<Figure(const std::string& list)> measure;
  bool is_noisy = true;  ///< Else one round will do.
};

struct Subject {
  std::string name;
  std::string list;
  bool is_peer = false;
};

/// One line of the results.
struct Case {
  Work work;
  Subject subject;
  Case* base = nullptr;  ///< What its ratio is to. That comes earlier.
  std::string base_name;
  Target target;
  double skip_if_base_over = 0;

  bool is_picked = false;
  Figure least{};
  std::string failure{};
  double spent_ns = 0;
};

/// For our tools and for the libraries `peers`, in the order of the results.
std::deque<Case> all_cases(const std::vector<std::string>& peers);

}  // namespace kp::test
