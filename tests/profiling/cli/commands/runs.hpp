// Runs with exact times, and the kp command on them.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/profile_json.hpp"
#include "kokkos/copy_route.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {

using nlohmann::json;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// One rank's profile.
struct MadeRun : Profile {
  explicit MadeRun(double run_seconds, int rank = 0, int ranks = 1) {
    seconds = run_seconds;
    timing = TimingMethod::host;
    run = {"node", 100 + rank, rank, ranks, {"/bin/app", "in"}, 0, true, {}};
    run.metadata["Default Device"] = "N6Kokkos6OpenMPE";
  }

  /// Adds `calls` of `each` seconds, and returns the node.
  std::size_t add(const std::string& label, double each, int calls = 1, std::size_t parent = 0,
                  Kind kind = Kind::parallel_for) {
    tree.push_back({parent, kind, label, {}});
    for (int call = 0; call < calls; ++call) tree.back().timing += Timing::of_call(each);
    return tree.size() - 1;
  }

  void add_copy(const std::string& to, const std::string& from, int calls, std::uint64_t bytes) {
    std::string label;
    CopyRoute{"Cuda", "Host", to, from}.encode(label);
    tree[add(label, 0.125, calls, 0, Kind::copy)].metrics.add(metric::bytes, bytes);
  }

  void add_peak(const std::string& space, const std::string& view, std::uint64_t bytes) {
    memory.push_back({space, bytes, 0.5, {}, {{view, 1, bytes}}, {}, {}});
  }

  void save(const Sandbox& sandbox, const std::string& folder) const {
    sandbox.write(folder + "/node-" + std::to_string(run.pid) + ".kp.json", to_profile_json(*this));
  }
};

inline Outcome run_kp(const Sandbox& folder, std::vector<std::string> words,
                      const Environment& environment = {{"COLUMNS", "100"}}) {
  words.insert(words.begin(), program("kp"));
  return folder.run(words, environment);
}

inline json json_report(const Sandbox& folder, const std::string& path) {
  return json::parse(run_kp(folder, {"report", "--json", path}).out);
}

/// The first line that holds `part`, with single blanks.
inline std::string row_with(const std::string& text, const std::string& part) {
  const Lines lines = lines_with(text, part);
  return lines.empty() ? "no " + part + " in\n" + text
                       : replaced(replaced(lines.front(), "^ +", ""), " +", " ");
}

/// Ranks of 10 and 12 seconds, in the folder `run`.
inline void save_two_ranks(const Sandbox& folder) {
  for (const int rank : {0, 1}) {
    MadeRun made(10 + 2 * rank, rank, 2);
    const std::size_t solve = made.add("solve", 8, 1, 0, Kind::region);
    made.add("axpy", 0.5 + rank, 4, solve);
    made.add("dot", 0.5 - 0.25 * rank, 2, solve, Kind::parallel_reduce);
    made.add_copy("x", "x_mirror", 2, 4096);
    made.add("wait", 0.25, 1, 0, Kind::fence);
    made.add_peak("Cuda", "x", rank == 0 ? 3U << 20U : 1U << 20U);
    made.save(folder, "run");
  }
}

}  // namespace kp::test
