// What each tool costs, beside the floor and beside peers.
#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include "base/text/strings.hpp"
#include "benchmarks/overhead/batches.hpp"
#include "benchmarks/overhead/cases.hpp"

namespace kp::test {
namespace {

constexpr const char* usage =
    "Usage: kp_overhead [--work KEY]... [--tool TEXT]... [--rounds N] [PEER_LIBRARY]...\n"
    "       kp_overhead --launch PASSES | --step STEPS\n"
    "  --work    only that work: kernel, threads, processes, gpu-step, instructions and\n"
    "            gpu-instructions (which need valgrind), few-views, many-views, growing, log,\n"
    "            memory, memory-long (which writes 3 GB to TMPDIR), load or kokkos\n"
    "  --tool    only the tools and peers whose name holds the text\n"
    "  --rounds  how many processes measure each case (default 60), for at most 10 s\n"
    "  --launch  measure nothing, and launch PASSES x 60 kernels with KOKKOS_TOOLS_LIBS, for a\n"
    "            profiler to watch\n"
    "  --step    the same, with the steps of a GPU program in a light run";

struct Options {
  std::vector<std::string> works;
  std::vector<std::string> tools;
  std::vector<std::string> peers;
  long long rounds = 60;
};

Options parse(const std::vector<std::string>& words) {
  Options options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!starts_with(*word, "-")) {
      if (!std::filesystem::exists(*word)) throw std::runtime_error("there is no " + *word);
      options.peers.push_back(*word);
      continue;
    }
    const std::string& flag = *word;
    if (++word == words.end()) throw std::runtime_error(usage);
    if (flag == "--work") {
      options.works.push_back(*word);
    } else if (flag == "--tool") {
      options.tools.push_back(*word);
    } else if (flag == "--rounds" && parse_integer(*word).value_or(0) > 0) {
      options.rounds = parse_integer(*word).value_or(0);
    } else {
      throw std::runtime_error(usage);
    }
  }
  return options;
}

/// A case brings along what it is compared with.
void pick(std::deque<Case>& cases, const Options& options) {
  const auto allows = [](const std::vector<std::string>& choices, const auto& matches) {
    return choices.empty() || std::any_of(choices.begin(), choices.end(), matches);
  };
  bool any = false;
  for (Case& one : cases) {
    const auto is_work = [&](const std::string& key) { return key == one.work.key; };
    const auto is_tool = [&](const std::string& text) { return contains(one.subject.name, text); };
    if (!allows(options.works, is_work) || !allows(options.tools, is_tool)) continue;
    for (Case* needed = &one; needed != nullptr; needed = needed->base) needed->is_picked = true;
    any = true;
  }
  if (!any) throw std::runtime_error(std::string("no case matches\n") + usage);
}

bool needs_round(const Case& one, long long round) {
  constexpr double most_ns_per_case = 10e9;
  if (!one.is_picked || !one.failure.empty()) return false;
  return round == 0 || (one.least && one.work.is_noisy && one.spent_ns < most_ns_per_case);
}

void measure(Case& one) {
  if (one.skip_if_base_over > 0 && one.base->least > one.skip_if_base_over) {
    one.failure = "not run: it might exhaust the memory";
    return;
  }
  one.spent_ns += nanoseconds_of([&] {
    try {
      const Figure figure = one.work.measure(one.subject.list);
      if (!one.least || figure < one.least) one.least = figure;
    } catch (const std::runtime_error& error) {
      one.failure = error.what();
    }
  });
}

void print_limit(const char* name, double limit, double value) {
  if (limit > 0) std::printf("  %s %-4.3g %-6s", name, limit, value <= limit ? "met" : "MISSED");
}

void print(const Case& one, double figure) {
  std::printf("  %10.1f %s", figure, one.work.unit.c_str());
  const Case* base = one.base;
  const double divisor = base == nullptr ? 1 : base->least.value_or(0);
  if (divisor > 0) {
    if (base != nullptr) std::printf(" %8.2f x %-10s", figure / divisor, one.base_name.c_str());
    print_limit("must", one.target.must, figure / divisor);
    print_limit("aim", one.target.aim, figure / divisor);
  }
  std::printf("  %s\n", one.subject.name.c_str());
}

/// Returns whether all of our own tools ran.
bool print(const std::deque<Case>& cases) {
  bool all_ran = true;
  std::string key;
  for (const Case& one : cases) {
    if (!one.least && one.failure.empty()) continue;
    if (one.work.key != key) std::printf("%s (%s)\n", one.work.title.c_str(), one.work.key.c_str());
    key = one.work.key;
    if (one.failure.empty()) {
      print(one, one.least.value_or(0));
    } else {
      std::printf("  %s: %s\n", one.subject.name.c_str(), one.failure.c_str());
      all_ran = all_ran && one.subject.is_peer;
    }
  }
  return all_ran;
}

bool compare(const Options& options) {
  std::deque<Case> cases = all_cases(options.peers);
  pick(cases, options);
  // Taking turns gives each a share of the spells in which a shared machine is quiet.
  for (long long round = 0; round < options.rounds; ++round) {
    for (Case& one : cases) {
      if (needs_round(one, round)) measure(one);
    }
  }
  return print(cases);
}

}  // namespace
}  // namespace kp::test

int main(int argc, char** argv) {
  try {
    if (argc == 3 && argv[1] == std::string_view("--launch")) {
      kp::test::launch_kernels(std::stoul(argv[2]));
      return 0;
    }
    if (argc == 3 && argv[1] == std::string_view("--step")) {
      kp::test::take_gpu_steps(std::stoul(argv[2]));
      return 0;
    }
    return kp::test::compare(kp::test::parse({argv + 1, argv + argc})) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
