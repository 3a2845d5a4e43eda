#include "benchmarks/overhead/workloads.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <stdexcept>
#include <thread>

#include "base/system/system.hpp"
#include "benchmarks/overhead/batches.hpp"
#include "benchmarks/overhead/gpu_steps.hpp"
#include "common/sources/cuda/stand_in_cupti.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {
namespace {

constexpr unsigned most_seconds = 120;  // A peer may hang.
constexpr const char* kernel_callback = "kokkosp_begin_parallel_for";
constexpr const char* allocation_callback = "kokkosp_allocate_data";

void require_success(const Outcome& outcome) {
  if (outcome.status == 0) return;
  throw std::runtime_error("ended with status " + std::to_string(outcome.status) + ' ' +
                           outcome.err.substr(0, outcome.err.find('\n')));
}

Figure figure_left_in(const Sandbox& folder, const Outcome& outcome) {
  require_success(outcome);
  if (folder.files(figure_file).empty()) return std::nullopt;
  return std::stod(folder.read(figure_file));
}

Figure in_own_process(const std::string& list, const std::function<void()>& main) {
  const Sandbox folder;
  return figure_left_in(folder, folder.fork({{"KOKKOS_TOOLS_LIBS", list}}, [&] {
    alarm(most_seconds);
    main();
  }));
}

/// `measure` gets a tool that has started, and that exports `callback`.
Figure with_tool(const std::string& list, const char* callback,
                 const std::function<double(const MockKokkos&)>& measure) {
  return in_own_process(list, [&] {
    MockKokkos kokkos;
    if (dlsym(RTLD_DEFAULT, callback) == nullptr) return;
    kokkos.initialize();
    leave_figure(measure(kokkos));
  });
}

class Launches {
 public:
  explicit Launches(const MockKokkos& kokkos) : tool_(kokkos.tool) {}

  void operator()(std::size_t passes) const {
    for (std::size_t pass = 0; pass < passes; ++pass) {
      for (const std::string& label : labels_) {
        std::uint64_t id = 0;
        tool_.begin_parallel_for(label.c_str(), serial_device, &id);
        tool_.end_parallel_for(id);
      }
    }
  }

 private:
  const abi::Callbacks& tool_;
  const std::vector<std::string> labels_ = make_labels();
};

/// Lets two threads or processes launch at once. A batch lasts until both are through, so one that
/// ran alone cannot be the fastest.
class Pair {
 public:
  /// Returns the time of a launch.
  double lead(const Launches& launches) {
    const double ns = least_ns_per_label([&](std::size_t passes) {
      passes_to_do_ = passes;
      launches(passes);
      while (passes_to_do_ != 0) std::this_thread::yield();
    });
    is_over_ = true;
    return ns;
  }

  void follow(const Launches& launches) {
    for (; !is_over_; std::this_thread::yield()) {
      if (const std::size_t passes = passes_to_do_) {
        launches(passes);
        passes_to_do_ = 0;
      }
    }
  }

 private:
  std::atomic<std::size_t> passes_to_do_{0};
  std::atomic<bool> is_over_{false};
};

/// Keeps a number of Views alive, and replaces the oldest. Views are numbered as they are made.
class Views {
 public:
  Views(const MockKokkos& kokkos, std::size_t live, Peak peak)
      : tool_(kokkos.tool), growth_(peak == Peak::grows ? 1 : 0) {
    while (made_ < live) tell(tool_.allocate_data, made_++);
  }

  void replace(std::size_t count) {
    for (; count > 0; --count) {
      tell(tool_.deallocate_data, freed_++);
      tell(tool_.allocate_data, made_++);
    }
  }

 private:
  void tell(decltype(abi::Callbacks::allocate_data) callback, std::uint64_t view) const {
    // Distinct for 2^32 Views, and in no order.
    const std::uint32_t place = static_cast<std::uint32_t>(view) * 2654435761U;
    const std::uintptr_t address = 0x7e0000000000 + std::uintptr_t{place} * 64;
    callback(host_, labels_[view % label_count].c_str(), pointer_to(address),
             8000 + view * growth_);
  }

  const abi::Callbacks& tool_;
  const std::vector<std::string> labels_ = make_labels();
  const abi::SpaceHandle host_ = space_handle("Host");
  const std::uint64_t growth_;
  std::uint64_t made_ = 0;
  std::uint64_t freed_ = 0;
};

/// Finalizes as well, since a tool that fails there has no figure.
Figure time_with_tool(const std::string& list, const char* callback,
                      const std::function<double(const MockKokkos&)>& measure) {
  return with_tool(list, callback, [&](const MockKokkos& kokkos) {
    const double ns = measure(kokkos);
    kokkos.finalize();
    return ns;
  });
}

/// `work` gets a light run on the stand-in for CUPTI, which is nearly always between two bursts.
void in_light_run(const std::function<void(const GpuSteps&)>& work) {
  const std::string cupti = test_tool("stand_in_cupti");
  setenv("KOKKOS_TOOLS_CUPTI_LIBRARY", cupti.c_str(), 1);
  setenv("KOKKOS_TOOLS_LIGHT", "on", 1);
  setenv("KOKKOS_TOOLS_LIGHT_GAP_SECONDS", "0.1", 1);
  void* library = dlopen(cupti.c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error("this build has no stand-in for CUPTI");
  const auto& gpu = *static_cast<const StandInGpu*>(dlsym(library, "stand_in_gpu"));
  MockKokkos kokkos(MockOptions::gpu());
  kokkos.initialize();
  const GpuSteps steps(kokkos);
  do {
    gpu.call("cuCtxSynchronize");
    steps(1);
  } while (gpu.is_attached());
  work(steps);
  kokkos.finalize();
}

/// Of the whole process, on all its threads.
double instructions_of_run(const std::string& list, const char* flag, std::size_t count) {
  const Sandbox folder;
  require_success(folder.run(
      {"valgrind", "--tool=callgrind", "--quiet", "--vgdb=no",
       "--callgrind-out-file=" + folder.path("counts"), KP_OVERHEAD, flag, std::to_string(count)},
      {{"KOKKOS_TOOLS_LIBS", list}}));
  const std::string counts = folder.read("counts");
  const std::string heading = "\ntotals: ";
  return std::stod(counts.substr(counts.rfind(heading) + heading.size()));
}

}  // namespace

void launch_kernels(std::size_t passes) {
  MockKokkos kokkos;
  kokkos.initialize();
  const Launches launches(kokkos);
  launches(passes);
  kokkos.finalize();
}

/// Loading, the first call of each label and the reports cost the same in a short run and a long
/// one, so the difference leaves them out.
Figure kernel_instructions(const std::string& list) {
  constexpr std::size_t short_passes = 500;
  constexpr std::size_t long_passes = 2500;
  return (instructions_of_run(list, "--launch", long_passes) -
          instructions_of_run(list, "--launch", short_passes)) /
         ((long_passes - short_passes) * label_count);
}

void take_gpu_steps(std::size_t count) {
  in_light_run([&](const GpuSteps& steps) { steps(count); });
}

Figure gpu_step_instructions(const std::string& list) {
  constexpr std::size_t few = 10'000;
  constexpr std::size_t many = 40'000;
  return (instructions_of_run(list, "--step", many) - instructions_of_run(list, "--step", few)) /
         (many - few);
}

Figure gpu_step_ns(const std::string& list) {
  return in_own_process(list, [] {
    in_light_run([](const GpuSteps& steps) {
      leave_figure(least_ns_per_label([&](std::size_t passes) { steps(passes * label_count); }));
    });
  });
}

Figure kernel_ns(const std::string& list) {
  return time_with_tool(list, kernel_callback, [](const MockKokkos& kokkos) {
    return least_ns_per_label(Launches(kokkos));
  });
}

Figure two_thread_kernel_ns(const std::string& list) {
  return time_with_tool(list, kernel_callback, [](const MockKokkos& kokkos) {
    Pair pair;
    std::thread second([&] { pair.follow(Launches(kokkos)); });
    const double ns = pair.lead(Launches(kokkos));
    second.join();
    return ns;
  });
}

Figure two_process_kernel_ns(const std::string& list) {
  return in_own_process(list, [] {
    Pair& pair = *new (mmap(nullptr, sizeof(Pair), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Pair;
    const bool follows = fork() == 0;
    alarm(most_seconds);
    MockKokkos kokkos;
    kokkos.initialize();
    if (follows) {
      pair.follow(Launches(kokkos));
      _exit(0);
    }
    leave_figure(pair.lead(Launches(kokkos)));
    wait(nullptr);
  });
}

Figure allocation_ns(const std::string& list, std::size_t live_views, Peak peak) {
  return time_with_tool(list, allocation_callback, [&](const MockKokkos& kokkos) {
    Views views(kokkos, live_views, peak);
    return least_ns_per_label([&](std::size_t passes) { views.replace(passes * label_count); });
  });
}

Figure peak_megabytes(const std::string& list, std::size_t pairs) {
  return with_tool(list, allocation_callback, [&](const MockKokkos& kokkos) {
    Views(kokkos, 100, Peak::stays).replace(pairs);
    kokkos.finalize();
    return static_cast<double>(process_peak_kb()) * 1024 / 1e6;
  });
}

Figure short_run_ms(const std::string& list) {
  return in_own_process(list, [] {
    const double ns = nanoseconds_of([] {
      MockKokkos kokkos;
      kokkos.initialize();
      for (const std::string& label : make_labels()) {
        kokkos.allocate(label, 0x1000, 8000);
        kokkos.parallel_for(label);
        kokkos.free(label, 0x1000, 8000);
      }
      kokkos.finalize();
    });
    leave_figure(ns / 1e6);
  });
}

std::optional<std::string> real_kokkos() {
  if (*KP_EMPTY_LAUNCHES == '\0') return std::nullopt;
  return KP_KOKKOS_VERSION;
}

Figure real_launch_ns(const std::string& list) {
  Environment environment;
  if (!list.empty()) environment["KOKKOS_PROFILE_LIBRARY"] = list;  // The name that 3.4 knows too.
  const Sandbox folder;
  return figure_left_in(folder, folder.run({KP_EMPTY_LAUNCHES}, environment));
}

}  // namespace kp::test
