// How right and how cheap the GPU's counters, the light mode and the energy are, on a real NVIDIA
// GPU. docs/performance.md has the use.
#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <exception>
#include <map>
#include <numeric>
#include <regex>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "core/burst_schedule.hpp"
#include "formats/profile_json.hpp"
#include "support/sandbox.hpp"

namespace kp::test {
namespace {

using Command = std::vector<std::string>;

struct Run {
  std::string out;
  Profile profile;

  /// Of `kp_gpu_workloads`.
  double microseconds_per_step() const { return std::stod(out.substr(out.find("step: ") + 6)); }
};

/// Without `settings`, no tool is loaded.
Run run(const Command& command, std::optional<Environment> settings) {
  if (settings) settings->emplace("KOKKOS_TOOLS_LIBS", tool("profile"));
  const Sandbox folder;
  const Outcome outcome = folder.run(command, settings.value_or(Environment{}));
  if (outcome.status != 0)
    throw std::runtime_error("status " + std::to_string(outcome.status) + ":\n" + outcome.err);
  Run result{outcome.out, {}};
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
              percent_over(sampled.microseconds_per_step(), plain.microseconds_per_step()),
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

/// A program that runs only when it is given a turn.
class TimeSliced {
 public:
  TimeSliced(const Command& command, const Environment& environment) : pid_(fork()) {
    if (pid_ != 0) {
      waitpid(pid_, nullptr, WUNTRACED);
      return;
    }
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> words;
    for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
    words.push_back(nullptr);
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    raise(SIGSTOP);
    execv(words[0], words.data());
    _exit(127);
  }

  /// Cores differ in speed, so every turn starts on the same. Other threads may use the rest.
  void take_turn(int core) {
    using namespace std::chrono_literals;
    if (has_ended_) return;
    cpu_set_t one{};
    cpu_set_t all{};
    CPU_SET(core, &one);
    sched_getaffinity(0, sizeof all, &all);
    sched_setaffinity(pid_, sizeof one, &one);
    const auto begin = std::chrono::steady_clock::now();
    kill(pid_, SIGCONT);
    std::this_thread::sleep_for(1ms);
    sched_setaffinity(pid_, sizeof all, &all);
    int status = 0;
    for (int naps = 0; naps < 10 && !has_ended_; ++naps) {
      std::this_thread::sleep_for(20ms);
      has_ended_ = waitpid(pid_, &status, WNOHANG) == pid_;
    }
    if (!has_ended_) {
      kill(pid_, SIGSTOP);
      waitpid(pid_, &status, WUNTRACED);
      has_ended_ = !WIFSTOPPED(status);
    }
    if (has_ended_ && status != 0) throw std::runtime_error("the program failed");
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
  }

  bool has_ended() const { return has_ended_; }
  double seconds() const { return seconds_; }

 private:
  pid_t pid_;
  bool has_ended_ = false;
  double seconds_ = 0;
};

/// A shared machine's speed drifts by more than the overhead. So a run with no tool and a light one
/// take turns of 0.2 s. kp's clock then runs twice as fast as its program, and gets twice the gaps.
void check_light(int pairs, const Command& command) {
  const Profile exact = run(command, Environment{}).profile;
  std::vector<double> overheads;
  std::vector<Profile> light_profiles;
  for (int pair = 0; pair < pairs; ++pair) {
    const Sandbox folder;
    TimeSliced plain(command, {});
    TimeSliced light(command, {{"KOKKOS_TOOLS_LIBS", tool("profile")},
                               {"KOKKOS_TOOLS_OUTPUT_DIR", folder.path()},
                               {"KOKKOS_TOOLS_LIGHT", "on"},
                               {"KOKKOS_TOOLS_LIGHT_GAP_SECONDS",
                                std::to_string(2 * BurstSchedule::default_gap_seconds)}});
    for (const int core = sched_getcpu(); !plain.has_ended() || !light.has_ended();) {
      plain.take_turn(core);
      light.take_turn(core);
    }
    overheads.push_back(percent_over(light.seconds(), plain.seconds()));
    const Profile& profile =
        light_profiles.emplace_back(from_profile_json(folder.read(".kp.json")).value());
    std::printf("no tool %.3f s, light %+.2f%% with %.0f bursts, GPU busy %+.1f%%\n",
                plain.seconds(), overheads.back(), static_cast<double>(profile.gpu_bursts.count),
                percent_over(profile.devices.busy_seconds, exact.devices.busy_seconds));
  }
  const double mean = std::accumulate(overheads.begin(), overheads.end(), 0.0) / pairs;
  double squares = 0;
  for (const double overhead : overheads) squares += (overhead - mean) * (overhead - mean);
  std::printf("mean %+.2f%%, with a standard error of %.2f; an exact run alone took %.3f s\n", mean,
              std::sqrt(ratio(squares, pairs * (pairs - 1.0))), exact.seconds);
  for (const auto& [label, kernel] : gpu_kernels(exact)) {
    if (kernel.seconds < 0.01 * exact.devices.busy_seconds) continue;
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
void check_endings(int runs, const Command& command) {
  const Environment settings{{"KOKKOS_TOOLS_LIGHT", "on"},
                             {"KOKKOS_TOOLS_LIGHT_GAP_SECONDS", "0.01"}};
  std::map<std::string, int> notes;
  std::uint64_t bursts = 0;
  for (int index = 0; index < runs; ++index) {
    const Profile profile = run(command, settings).profile;
    bursts += profile.gpu_bursts.count;
    for (const RepairNote& note : profile.repairs) ++notes[note.id];
  }
  std::printf("%d runs ended cleanly, with %.0f bursts\n", runs, static_cast<double>(bursts));
  for (const auto& [id, count] : notes) std::printf("  %d with the note %s\n", count, id.c_str());
}

void run_check(const Command& words) {
  if (words.size() == 2 && words[0] == "counters") return check_counters(words[1]);
  if (words.size() == 2 && words[0] == "energy") return check_energy(words[1]);
  if (words.size() < 3 || (words[0] != "light" && words[0] != "endings")) {
    throw std::runtime_error(
        "usage: kp_gpu_sampling counters|energy STEPS, or light|endings RUNS "
        "COMMAND...");
  }
  (words[0] == "light" ? check_light : check_endings)(std::stoi(words[1]),
                                                      {words.begin() + 2, words.end()});
}

}  // namespace
}  // namespace kp::test

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // A job's time limit must not lose the results so far.
  try {
    kp::test::run_check({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
