// What the measuring processes share: the labels, the way to time, and the way to answer.
#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace kp::test {

constexpr std::size_t label_count = 60;

/// Of 60 characters each, and named as real applications name theirs.
inline std::vector<std::string> make_labels() {
  std::vector<std::string> labels(label_count);
  for (std::size_t index = 0; index < label_count; ++index) {
    labels[index] =
        "Application::Solver::MultigridCycle::apply_smoother_level" + std::to_string(100 + index);
  }
  return labels;
}

template <class Work>
double nanoseconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

/// The time per label in the fastest of some batches. `run(passes)` goes that often through the
/// labels. Batches are short, so as to fall between the interruptions of a busy machine. For a tool
/// that has begun a file they are longer, so that each has its share of the writing.
template <class Run>
double least_ns_per_label(const Run& run) {
  const auto ns_per_pass = [&](std::size_t passes) {
    return nanoseconds_of([&] { run(passes); }) / static_cast<double>(passes);
  };
  run(3);  // The tool meets the labels, and learns their order.
  // The profile takes most of its backtraces at each label's first few thousand calls.
  std::size_t first_passes = 2;
  while (first_passes < 4000 &&
         ns_per_pass(first_passes) * static_cast<double>(first_passes) < 10e6)
    first_passes *= 2;
  const double estimate = std::min(ns_per_pass(2), ns_per_pass(2));
  const bool writes = !std::filesystem::is_empty(".");
  const double batch_ns = writes ? 4e6 : 0.5e6;
  const auto passes = static_cast<std::size_t>(batch_ns / estimate) + 1;
  const int batches = estimate > batch_ns ? 3 : writes ? 12 : 50;
  double least = ns_per_pass(passes);
  for (int batch = 1; batch < batches; ++batch) least = std::min(least, ns_per_pass(passes));
  return least / label_count;
}

/// A file, since tools print.
constexpr const char* figure_file = "figure";

inline void leave_figure(double figure) { std::ofstream(figure_file) << figure; }

}  // namespace kp::test
