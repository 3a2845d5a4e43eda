// How right and how cheap the GPU's counters, the light mode and the energy are, on a real NVIDIA
// GPU. docs/performance.md has the use.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <map>
#include <regex>
#include <sstream>
#include <stdexcept>

#include "formats/profile_json.hpp"
#include "support/sandbox.hpp"

namespace kp::test {
namespace {

using Command = std::vector<std::string>;

struct Run {
  double time = 0;  ///< As the program printed it.
  Profile profile;
};

/// Without `settings`, no tool is loaded.
Run run(const Command& command, std::optional<Environment> settings,
        const std::string& time_pattern = "microseconds per step: ([0-9.]+)") {
  if (settings) settings->emplace("KOKKOS_TOOLS_LIBS", tool("profile"));
  const Sandbox folder;
  const Outcome outcome = folder.run(command, settings.value_or(Environment{}));
  std::smatch time;
  if (outcome.status != 0 || !std::regex_search(outcome.out, time, std::regex(time_pattern)))
    throw std::runtime_error("status " + std::to_string(outcome.status) + ":\n" + outcome.err);
  Run result{std::stod(time[1]), {}};
  if (settings) result.profile = from_profile_json(folder.read(".kp.json")).value();
  return result;
}

double percent_over(double value, double reference) { return percent(value, reference) - 100; }

struct KernelSum {
  double calls = 0;
  double seconds = 0;
  double margin = 0;
};

std::map<std::string, KernelSum> gpu_kernels(const Profile& profile) {
  std::map<std::string, KernelSum> kernels;
  for (const CallNode& node : profile.tree) {
    if (!is_kernel(node.kind) && node.kind != Kind::external) continue;
    KernelSum& sum = kernels[node.label];
    sum.calls += static_cast<double>(node.timing.calls);
    sum.seconds += node.gpu_seconds();
    sum.margin += node.metrics.number(metric::gpu_margin_seconds);
  }
  return kernels;
}

/// Of a launch amid the others, with the caches as those leave them.
double bytes_by_ncu(const std::string& functor) {
  const Outcome outcome = Sandbox().run(
      {"/bin/sh", "-c",
       "ncu --csv --print-units base --clock-control none --cache-control none --metrics "
       "dram__bytes.sum --kernel-name-base demangled --launch-skip 3 --launch-count 1 -k 'regex:" +
           functor + "' " KP_GPU_WORKLOADS " 1 limits"});
  std::smatch bytes;
  if (!std::regex_search(outcome.out, bytes, std::regex("\"byte\",\"([0-9,.]+)\"")))
    throw std::runtime_error("ncu gave no bytes:\n" + outcome.out + outcome.err);
  return std::stod(std::regex_replace(bytes[1].str(), std::regex(","), ""));
}

void check_counters(const std::string& steps) {
  const Command command{KP_GPU_WORKLOADS, steps, "limits"};
  const Run plain = run(command, std::nullopt);
  const Run sampled = run(command, Environment{{"KOKKOS_TOOLS_COUNTERS", "on"}});
  const Profile& profile = sampled.profile;
  std::printf("%.1f s, %+.2f%% slower than with no tool, %.0f MB resident\n", profile.seconds,
              percent_over(sampled.time, plain.time),
              static_cast<double>(profile.process_peak_kb) / 1000);
  for (const RepairNote& note : profile.repairs) std::puts(note.message.c_str());
  const std::map<std::string, std::pair<std::string, double>> known{
      {"large triad", {"Triad<.*26>", 24.0 * (1 << 26)}},
      {"medium triad", {"Triad<.*24>", 24.0 * (1 << 24)}},
      {"strided copy", {"StridedCopy", 72.0 * (1 << 23)}}};
  for (const auto& [key, counts] : profile.gpu_counts) {
    const std::string& label = key.first;
    const KernelSum kernel = gpu_kernels(profile).at(label);
    const double seconds = kernel.seconds / kernel.calls;
    const auto rate = [&, all = counts](Count count) {
      return ratio(all[count], all[Count::seconds]);
    };
    const double bytes = seconds * (rate(Count::read_bytes) + rate(Count::written_bytes));
    std::printf("%-13s %4.0f us %5.0f samples, memory %3.0f%%, compute %3.0f%%, %7.1f MB",
                label.c_str(), seconds * 1e6, counts[Count::samples],
                100 * rate(Count::memory_seconds), 100 * rate(Count::compute_seconds),
                bytes * 1e-6);
    if (const auto entry = known.find(label); entry != known.end()) {
      std::printf(": %+.1f%% of known, %+.1f%% of ncu", percent_over(bytes, entry->second.second),
                  percent_over(bytes, bytes_by_ncu(entry->second.first)));
    }
    std::putchar('\n');
  }
}

void check_energy(const std::string& steps) {
  const Sandbox log;
  const Profile profile =
      run({"/bin/sh", "-c",
           "TZ=UTC nvidia-smi --query-gpu=timestamp,power.draw.instant "
           "--format=csv,noheader,nounits "
           "-lms 100 > " +
               log.path("watts") + " & " KP_GPU_WORKLOADS " " + steps + " limits; kill $!"},
          Environment{})
          .profile;
  std::istringstream lines(log.read("watts"));
  double sum = 0;
  double readings = 0;
  for (std::string line; std::getline(lines, line);) {
    std::tm time{};
    const char* rest = strptime(line.c_str(), "%Y/%m/%d %H:%M:%S", &time);
    if (rest == nullptr || line.find(',') == std::string::npos) continue;
    const double at = static_cast<double>(timegm(&time)) + std::stod(rest) - profile.run.started;
    if (at < 0 || at > profile.seconds) continue;
    sum += std::stod(line.substr(line.find(',') + 1));
    ++readings;
  }
  const double logged = ratio(sum, readings) * profile.seconds;
  const double joules = profile.energy.sources.at("nvml").joules;
  std::printf("%.1f s: %.0f J, %+.1f%% of the %.0f J of nvidia-smi's %.0f readings\n",
              profile.seconds, joules, percent_over(joules, logged), logged, readings);
}

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The two take turns, so that a slow spell of the machine hits both alike.
void check_light(int rounds, const std::string& time_pattern, const Command& command) {
  const Run exact = run(command, Environment{}, time_pattern);
  std::vector<double> plain_times;
  std::vector<double> light_times;
  std::vector<Profile> light_profiles;
  for (int round = 0; round < rounds; ++round) {
    plain_times.push_back(run(command, std::nullopt, time_pattern).time);
    Run light = run(command, Environment{{"KOKKOS_TOOLS_LIGHT", "on"}}, time_pattern);
    light_times.push_back(light.time);
    std::printf(
        "no tool %.3f, light %.3f with %.0f bursts, busy %+.1f%%\n", plain_times.back(), light.time,
        static_cast<double>(light.profile.gpu_bursts.count),
        percent_over(light.profile.devices.busy_seconds, exact.profile.devices.busy_seconds));
    light_profiles.push_back(std::move(light.profile));
  }
  const double plain = median_of(plain_times);
  std::printf("by the medians, light %+.2f%%; one exact run %+.1f%%\n",
              percent_over(median_of(light_times), plain), percent_over(exact.time, plain));
  for (const auto& [label, kernel] : gpu_kernels(exact.profile)) {
    if (kernel.seconds < 0.01 * exact.profile.devices.busy_seconds) continue;
    std::printf("%-40s", label.c_str());
    for (const Profile& profile : light_profiles) {
      const KernelSum estimate = gpu_kernels(profile)[label];
      std::printf(" %+.1f%% (%.1f)", percent_over(estimate.seconds, kernel.seconds),
                  percent(estimate.margin, kernel.seconds));
    }
    std::putchar('\n');
  }
}

/// With gaps so short that each run attaches many times, and may end in a burst or between two.
void check_endings(int runs, const std::string& time_pattern, const Command& command) {
  const Environment settings{{"KOKKOS_TOOLS_LIGHT", "on"},
                             {"KOKKOS_TOOLS_LIGHT_GAP_SECONDS", "0.01"}};
  std::map<std::string, int> notes;
  std::uint64_t bursts = 0;
  for (int index = 0; index < runs; ++index) {
    const Profile profile = run(command, settings, time_pattern).profile;
    bursts += profile.gpu_bursts.count;
    for (const RepairNote& note : profile.repairs) ++notes[note.id];
  }
  std::printf("%d runs ended cleanly, with %.0f bursts\n", runs, static_cast<double>(bursts));
  for (const auto& [id, count] : notes) std::printf("  %d with the note %s\n", count, id.c_str());
}

void run_check(const Command& words) {
  if (words.size() == 2 && words[0] == "counters") return check_counters(words[1]);
  if (words.size() == 2 && words[0] == "energy") return check_energy(words[1]);
  if (words.size() < 4 || (words[0] != "light" && words[0] != "endings")) {
    throw std::runtime_error(
        "usage: kp_gpu_sampling counters|energy STEPS, or light|endings RUNS TIME-PATTERN "
        "COMMAND...");
  }
  (words[0] == "light" ? check_light : check_endings)(std::stoi(words[1]), words[2],
                                                      {words.begin() + 3, words.end()});
}

}  // namespace
}  // namespace kp::test

int main(int argc, char** argv) {
  try {
    kp::test::run_check({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
