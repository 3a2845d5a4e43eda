// Does following a finding save what it promises? docs/findings.md has the use and the results.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "benchmarks/advice/cases.hpp"
#include "support/sandbox.hpp"

namespace kp::test {
namespace {

using Json = nlohmann::ordered_json;
using Command = std::vector<std::string>;

struct Options {
  std::string program = KP_ADVICE_PROGRAMS;
  std::vector<std::string> cases;
  unsigned threads = std::thread::hardware_concurrency();
  std::size_t rounds = 7;
  std::string recordings;
};

/// Without what names the machine, and what no finding but `slowdown` reads.
Json for_recording(Json profile, bool keeps_slices) {
  Json& run = profile["run"];
  run.update({{"host", "node"}, {"command", {"app"}}, {"metadata", Json::object()}});
  profile.erase("modules");
  profile.erase("source_lines");
  profile["memory"][0]["timeline"] = Json::array();
  if (!keeps_slices) profile["accounting"]["with_slices"] = 0;
  for (const char* list : {"tree", "leaves", "views"}) {
    if (!profile.contains(list)) continue;
    for (Json& row : profile[list]) {
      row.erase("sites");
      if (!keeps_slices) row.erase("slices");
    }
  }
  return profile;
}

class Benchmark {
 public:
  explicit Benchmark(Options options) : options_(std::move(options)) {
    back_end_ = trimmed(Sandbox().run({options_.program}).out);
    if (back_end_.empty()) throw std::runtime_error(options_.program + " does not run");
    if (!options_.recordings.empty()) recordings_.open(options_.recordings);
  }

  /// Returns whether all was right.
  bool run() {
    std::printf("%s\n%-27s %10s %10s %18s %10s\n", back_end_.c_str(), "Case", "mistake", "mended",
                "promised", "saved");
    bool is_right = true;
    for (const AdviceCase& each : advice_cases) {
      const auto is_picked = [&](const std::string& text) { return contains(each.name, text); };
      if (applies(each) && (options_.cases.empty() ||
                            std::any_of(options_.cases.begin(), options_.cases.end(), is_picked)))
        is_right = run(each) && is_right;
    }
    return is_right;
  }

 private:
  bool applies(const AdviceCase& each) const {
    const bool has_threads = back_end_ == "OpenMP";
    const bool on_host = has_threads || back_end_ == "Serial";
    switch (each.where) {
      case Where::host:
        return on_host;
      case Where::threads:
        return has_threads;
      case Where::gpu:
        return !on_host;
      case Where::mpi:
        return back_end_ == "Serial" && !std::string(KP_MPIRUN).empty();
      default:
        return true;
    }
  }

  Outcome start(const Sandbox& folder, Command command, const AdviceCase& each,
                Variant variant) const {
    if (each.where == Where::mpi) command.insert(command.end(), {KP_MPIRUN, "-np", "2"});
    command.insert(command.end(),
                   {options_.program, std::string(each.name),
                    std::string(variant_names.at(static_cast<std::size_t>(variant)))});
    Environment environment{{"OMP_NUM_THREADS", std::to_string(options_.threads)},
                            {"OMP_PROC_BIND", "spread"},
                            {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                            {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}};
    if (each.name == "far-from-limit") environment["KOKKOS_TOOLS_COUNTERS"] = "on";
    if (each.name == "oversubscribed") {
      // The look-alike's first thread is bound to one core, which is not all that it has.
      if (variant != Variant::look_alike) environment["OMP_PROC_BIND"] = "false";
      if (variant == Variant::mistake)
        environment["OMP_NUM_THREADS"] = std::to_string(4 * std::thread::hardware_concurrency());
    }
    Outcome outcome = folder.run(command, environment);
    if (outcome.status != 0)
      throw std::runtime_error(std::string(each.name) + " failed:\n" + outcome.err);
    return outcome;
  }

  /// Without kp.
  double seconds_of(const AdviceCase& each, Variant variant) const {
    const std::string out = start(Sandbox(), {}, each, variant).out;
    return std::stod(out.substr(out.find("seconds: ") + 9));
  }

  Json findings_of(const AdviceCase& each, Variant variant, bool is_recorded) {
    const Sandbox folder;
    start(folder, {program("kp"), "run", "-o", "run", "--"}, each, variant);
    if (is_recorded) record(folder, each, variant);
    return Json::parse(folder.run({program("kp"), "report", "--json", "run"}).out).at("findings");
  }

  void record(const Sandbox& folder, const AdviceCase& each, Variant variant) {
    Json profiles = Json::array();
    for (const std::string& file : folder.files(".kp.json"))
      profiles.push_back(
          for_recording(Json::parse(read_file(folder.path(file))), each.name == "slowdown"));
    recordings_ << Json{{"case", each.name},
                        {"variant", variant_names.at(static_cast<std::size_t>(variant))},
                        {"profiles", profiles}}
                << '\n'
                << std::flush;
  }

  /// The shortest times of the mistake and of the mended program, which take turns.
  std::array<double, 2> shortest_seconds(const AdviceCase& each) const {
    std::array<std::vector<double>, 2> runs;
    for (std::size_t round = 0; round < 2 * options_.rounds; ++round)
      runs.at(round % 2).push_back(seconds_of(each, static_cast<Variant>(round % 2)));
    for (std::vector<double>& seconds : runs) std::sort(seconds.begin(), seconds.end());
    return {runs[0].front(), runs[1].front()};
  }

  bool run(const AdviceCase& each) {
    std::string faults;
    std::vector<double> promises;
    bool is_bound = false;
    // The promise is the median of three profiles.
    for (const Variant variant : {Variant::mistake, Variant::mistake, Variant::mistake,
                                  Variant::mended, Variant::look_alike}) {
      for (const Json& finding :
           findings_of(each, variant, promises.empty() || variant != Variant::mistake)) {
        const std::string id = finding.at("id");
        if (variant == Variant::mistake && id == each.id()) {
          promises.push_back(finding.at("seconds"));
          is_bound = finding.at("upper_bound");
        } else {
          faults += " RAISES " + id + " (" + seconds_text(finding.at("seconds")) + ") on " +
                    std::string(variant_names.at(static_cast<std::size_t>(variant)));
        }
      }
    }
    if (promises.size() != 3)
      faults += " RAISED " + std::to_string(promises.size()) + " TIMES IN 3";
    std::sort(promises.begin(), promises.end());
    const double promised = promises.empty() ? 0 : promises[promises.size() / 2];
    const bool has_time = each.id() != "leak" && each.id() != "unlabelled-kernels";
    const auto [mistake, mended] = has_time ? shortest_seconds(each) : std::array<double, 2>{};
    const double saved = mistake - mended;
    if (has_time && (promised > 2 * saved || saved > 2 * promised)) faults += " OFF BY OVER 2";
    const auto text = [&](double seconds) {
      return has_time ? seconds_text(std::max(0.0, seconds)) : "-";
    };
    std::printf("%-27s %10s %10s %18s %10s%s\n", std::string(each.name).c_str(),
                text(mistake).c_str(), text(mended).c_str(),
                ((is_bound ? "at most " : "") + text(promised)).c_str(), text(saved).c_str(),
                faults.c_str());
    std::fflush(stdout);
    return faults.empty();
  }

  Options options_;
  std::string back_end_;
  std::ofstream recordings_;
};

int run_benchmark(int argc, char** argv) {
  Options options;
  CLI::App app("Compares what each finding promises with what following it saves");
  app.add_option("cases", options.cases, "Run only the cases whose name contains one of these");
  app.add_option("--program", options.program, "kp_advice_programs, built for another Kokkos");
  app.add_option("--threads", options.threads, "For OpenMP (default: all cores)");
  app.add_option("--rounds", options.rounds, "Runs of each variant")->check(CLI::PositiveNumber);
  app.add_option("--record", options.recordings, "Write the profiles to this file, for the tests");
  CLI11_PARSE(app, argc, argv);
  return Benchmark(options).run() ? 0 : 1;
}

}  // namespace
}  // namespace kp::test

int main(int argc, char** argv) {
  try {
    return kp::test::run_benchmark(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
