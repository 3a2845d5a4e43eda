// What it costs to read a large job's files, in kp_reader and in kp report.
// Usage: kp_reading [--files N] [--kernels N] [--no-report] [PEER_KP_READER]...
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <random>
#include <sstream>

#include "base/text/strings.hpp"
#include "formats/dat.hpp"
#include "formats/profile_json.hpp"
#include "support/sandbox.hpp"

namespace kp::test {
namespace {

using Words = std::vector<std::string>;

struct Job {
  int files = 4096;
  int kernels = 500;
  bool with_report = true;
  Words peers;
};

Job job_from(const Words& words) {
  Job job;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--files" || *word == "--kernels") {
      int& count = *word == "--files" ? job.files : job.kernels;
      const long long value = ++word == words.end() ? 0 : parse_integer(*word).value_or(0);
      if (value < 4 || value > 1'000'000)
        throw std::invalid_argument(word[-1] + " needs a number from 4 to 1000000");
      count = static_cast<int>(value);
    } else if (*word == "--no-report") {
      job.with_report = false;
    } else {
      job.peers.push_back(std::filesystem::absolute(*word));
    }
  }
  return job;
}

/// Every rank has the same kernels, with labels of 60 characters, and times of its own.
Profile profile_of(int rank, const Job& job) {
  std::minstd_rand random(static_cast<unsigned>(rank) + 1);
  std::uniform_real_distribution<double> call_seconds(1e-4, 1.5e-4);
  Profile profile;
  profile.timing = TimingMethod::host;
  profile.run.pid = 100'000 + rank;
  profile.run.rank = rank;
  profile.run.job_ranks = job.files;
  for (int kernel = 0; kernel < job.kernels; ++kernel) {
    CallNode& node = profile.tree.emplace_back();
    node.kind = kernel % 4 == 0 ? Kind::parallel_reduce : Kind::parallel_for;
    node.label =
        "Application::Solver::MultigridCycle::smoother_of_level" + std::to_string(100'000 + kernel);
    for (int call = 0; call < 8; ++call) node.timing += Timing::of_call(call_seconds(random));
    profile.seconds += 1.25 * node.timing.seconds;
  }
  return profile;
}

struct Cost {
  double wall_seconds = std::numeric_limits<double>::infinity();
  double cpu_seconds = std::numeric_limits<double>::infinity();
  double megabytes = 0;
  std::string output;
};

/// From a process in between, whose only child is the command.
void measure(const Sandbox& folder, const Words& command, Cost& lowest) {
  const Outcome outcome = folder.fork({}, [&] {
    const auto start = std::chrono::steady_clock::now();
    const int status = folder.run(command).status;
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    std::ostringstream figures;
    figures << status << ' ' << wall.count() << ' '
            << (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000 +
                   usage.ru_utime.tv_usec + usage.ru_stime.tv_usec
            << ' ' << usage.ru_maxrss;
    folder.write("figures", figures.str());
  });
  int status = outcome.status;
  double wall = 0;
  double cpu_microseconds = 0;
  double kibibytes = 0;  // As Linux counts.
  if (status == 0) {
    std::istringstream(read_file(folder.path("figures"))) >> status >> wall >> cpu_microseconds >>
        kibibytes;
  }
  if (status != 0) throw std::runtime_error(command.front() + " failed: " + outcome.err);
  lowest = {std::min(lowest.wall_seconds, wall),
            std::min(lowest.cpu_seconds, cpu_microseconds / 1e6),
            std::max(lowest.megabytes, kibibytes * 1024 / 1e6), outcome.out};
}

/// Each command is given the first `files` of `names`.
struct Reading {
  std::string title;
  Words command;
  std::size_t files;
  Cost cost{};
};

void compare(const Sandbox& folder, const Words& names, std::vector<Reading>& readings,
             int rounds) {
  for (int round = 0; round < rounds; ++round) {
    for (Reading& reading : readings) {
      Words command = reading.command;
      std::copy_n(names.begin(), reading.files, std::back_inserter(command));
      measure(folder, command, reading.cost);
    }
  }
  for (const auto& [title, command, files, cost] : readings) {
    std::printf("%8.3f s %8.3f s %7.1f MB %7zu  %s\n", cost.wall_seconds, cost.cpu_seconds,
                cost.megabytes, files, title.c_str());
  }
}

template <class Write>
Words write_files(const Sandbox& folder, const Job& job, std::string_view extension, Write write) {
  Words names;
  for (int rank = 0; rank < job.files; ++rank) {
    const Profile profile = profile_of(rank, job);
    names.push_back("node-" + std::to_string(profile.run.pid) + std::string(extension));
    folder.write(names.back(), write(profile));
  }
  return names;
}

void time_readers(const Job& job) {
  const Sandbox folder;
  const Words names = write_files(folder, job, ".dat",
                                  [](const Profile& profile) { return to_dat(flatten(profile)); });
  std::vector<Reading> readings{{"kp_reader", {program("kp_reader")}, names.size()},
                                {"kp_json_writer", {program("kp_json_writer")}, names.size()}};
  const std::size_t first_peer = readings.size();
  for (const std::string& peer : job.peers) readings.push_back({peer, {peer}, names.size()});
  compare(folder, names, readings, 3);
  const Cost& ours = readings.front().cost;
  for (std::size_t index = first_peer; index < readings.size(); ++index) {
    const Cost& peer = readings[index].cost;
    std::printf("kp_reader takes %.3f of the CPU time of %s, and prints %s\n",
                ours.cpu_seconds / peer.cpu_seconds, readings[index].title.c_str(),
                ours.output == peer.output ? "the same" : "something else");
  }
}

/// At two sizes, which shows whether the time is linear. The targets are for the default job.
void time_report(const Job& job) {
  const Sandbox folder;
  const Words names = write_files(folder, job, profile_extension,
                                  [](const Profile& profile) { return to_profile_json(profile); });
  std::vector<Reading> readings{{"kp report", {program("kp"), "report"}, names.size() / 4},
                                {"kp report", {program("kp"), "report"}, names.size()}};
  compare(folder, names, readings, 3);
  const Job standard;
  if (job.files != standard.files || job.kernels != standard.kernels) return;
  constexpr double must = 7;
  constexpr double aim = 2;
  const double seconds = readings.back().cost.cpu_seconds;
  const auto verdict = [&](double target) { return seconds <= target ? "met" : "missed"; };
  std::printf("kp report takes %.1f CPU-seconds: must %.0f (%s), aim %.0f (%s)\n", seconds, must,
              verdict(must), aim, verdict(aim));
}

}  // namespace
}  // namespace kp::test

int main(int argc, char** argv) {
  try {
    const kp::test::Job job = kp::test::job_from({argv + 1, argv + argc});
    std::printf("%10s %10s %10s %7s  of %d kernels each\n", "wall", "CPU", "memory", "files",
                job.kernels);
    kp::test::time_readers(job);
    if (job.with_report) kp::test::time_report(job);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
