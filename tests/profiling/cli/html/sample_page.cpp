// kp_sample_page <name> [--text]: prints the page of a made-up run, whose times are exact. With
// --text, it prints what `kp report --all --full-names` would.
#include <iostream>
#include <map>

#include "cli/analysis/summary_builder.hpp"
#include "cli/reports/reports.hpp"
#include "formats/dat.hpp"
#include "formats/profile_json.hpp"
#include "kokkos/copy_route.hpp"
#include "model/profile_sum.hpp"

namespace kp::test {
namespace {

constexpr std::uint64_t mib = 1U << 20U;

Timing calls_of(int calls, double seconds_each) {
  Timing timing;
  for (int call = 0; call < calls; ++call) timing += Timing::of_call(seconds_each);
  return timing;
}

std::size_t add(Profile& profile, std::size_t parent, Kind kind, const std::string& label,
                const Timing& timing) {
  profile.tree.push_back({parent, kind, label, timing});
  return profile.tree.size() - 1;
}

void add_copy(Profile& profile, const CopyRoute& route, const Timing& timing, std::uint64_t bytes) {
  std::string label;
  route.encode(label);
  profile.tree.push_back({0, Kind::copy, label, timing});
  profile.tree.back().metrics.add(metric::bytes, bytes);
}

/// Adds calls that are spread evenly over the period, in slices of one second.
void add_calls(CallNode& node, Period period, int calls, double seconds) {
  node.timing += calls > 0 ? calls_of(calls, seconds / calls) : Timing{0, seconds};
  constexpr int level_of_one_second = 10;
  node.slices.coarsen(level_of_one_second);
  node.slices.add(Sliced::calls, calls, period);
  node.slices.add(Sliced::seconds, seconds, period);
}

void add_site(Profile& profile, Sites& sites, const SourceLine& line, double calls = 1) {
  const std::string stack = encode_stack({{"9f3a11c2", profile.code.lines.size() + 1}});
  profile.code.lines[stack] = {line};
  sites.add(stack, calls);
}

Profile run_of(double seconds, int rank = 0) {
  Profile profile;
  profile.seconds = seconds;
  profile.timing = TimingMethod::host;
  profile.run.rank = rank;
  profile.run.command = {"bin/heat", "--title", "two words"};
  profile.run.metadata = {{"Kokkos Version", "4.6.1"}};
  return profile;
}

void add_every_part(SummaryBuilder& builder) {
  Profile profile = run_of(10);
  const std::size_t solve = add(profile, 0, Kind::region, "solve", calls_of(1, 8));
  Timing axpy = calls_of(90, 0.01);
  axpy += calls_of(10, 0.31);
  add(profile, solve, Kind::parallel_for, "axpy", axpy);
  add(profile, solve, Kind::parallel_reduce, "dot", calls_of(1000, 0.002));
  const std::string long_name =
      "physics::detail::Offsets<Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace>>";
  add(profile, 0, Kind::parallel_scan, long_name, calls_of(2, 0.25));
  add_copy(profile, {"Cuda", "Host", "x", "x_mirror"}, calls_of(4, 0.1), 12 * mib);
  add_copy(profile, {"Cuda", "Host", "y", "Scalar"}, calls_of(1, 0.05), mib);
  add(profile, 0, Kind::fence, "wait", calls_of(3, 0.1));
  profile.tree.back().waste = Waste::idle_fence;
  profile.sections["output"] = calls_of(2, 0.75);
  profile.views["x"] = {3, 0, 9 * mib, 3, 0.03, 0.002};
  profile.views[long_name].allocations = 1;
  profile.dual_views["field"] = {7, 5, 12};
  profile.memory.push_back({"Cuda",
                            8 * mib,
                            5,
                            {"solve"},
                            {{"x", 2, 6 * mib}, {"y", 1, 2 * mib}},
                            {{"y", 1, 2 * mib}},
                            {{1, 3 * mib}, {5, 8 * mib}, {7.5, 2 * mib}}});
  profile.memory.push_back({"Host", 512, 2, {}, {{"x_mirror", 1, 512}}, {}, {{2, 512}, {3, 0}}});
  builder.add(profile, "node-1.kp.json");
}

/// Rank 2 is the slowest, rank 1 has the highest peak, and only rank 3 leaks and is a large
/// process.
void add_ranks(SummaryBuilder& builder, int ranks) {
  for (int rank = 0; rank < ranks; ++rank) {
    Profile profile = run_of(rank == 2 ? 14 : 10, rank);
    add(profile, 0, Kind::parallel_for, "even", calls_of(5, 1));
    add(profile, 0, Kind::parallel_for, "uneven", calls_of(1, rank == 2 ? 6 : 2));
    const std::uint64_t peak = rank == 1 ? 4 * mib : mib;
    profile.memory.push_back({"Host", peak, 1, {}, {{"x", 1, peak}}, {}, {{1, peak}}});
    profile.process_peak_kb = rank == 3 ? 65536 : 8192;
    if (rank == 3) profile.memory[0].leaked = {{"x", 1, mib}};
    builder.add(profile, "node-" + std::to_string(rank) + ".kp.json");
  }
}

void add_gpu_rank_and_host_rank(SummaryBuilder& builder) {
  for (const int rank : {0, 1}) {
    Profile profile = run_of(10, rank);
    add(profile, 0, Kind::parallel_for, "work", calls_of(1, 8));
    if (rank == 0) {
      profile.timing = TimingMethod::device;
      profile.devices.busy_seconds = 8;
      profile.tree.back().metrics.add(metric::gpu_seconds, 8.0);
      profile.tree.back().set_work_seconds(8);
    }
    builder.add(profile, "node-" + std::to_string(rank) + ".kp.json");
  }
}

/// Two ranks start up for 4 s and then take steps, in which `push` triples its time at 12 s.
void add_drift(SummaryBuilder& builder) {
  for (const int rank : {0, 1}) {
    Profile profile = run_of(20.5, rank);
    profile.accounting = {1, 1, 1, 1, 1};
    const std::size_t setup = add(profile, 0, Kind::region, "setup", {});
    const std::size_t read = add(profile, setup, Kind::function, "read_mesh", {});
    const std::size_t blocked = add(profile, setup, Kind::blocked, "(blocked)", {});
    const std::size_t push = add(profile, 0, Kind::parallel_for, "push", {});
    const std::size_t reduce = add(profile, 0, Kind::mpi, "MPI_Allreduce", {});
    CallTree& tree = profile.tree;
    add_calls(tree[0], {0, 20.5}, 0, 20.5);
    add_calls(tree[setup], {0, 4}, 0, 4);
    add_calls(tree[setup], {3, 4}, 1, 0);
    add_calls(tree[read], {0, 3}, 0, 3);
    add_calls(tree[blocked], {3, 4}, 0, 1);
    add_calls(tree[push], {4, 12}, 80, 1.6);
    add_calls(tree[push], {12, 20}, 80, 4.8);
    add_calls(tree[reduce], {4, 20}, 160, 1.6);
    add_site(profile, tree[push].sites, {"advance", "/src/push.cpp", 12}, 4);
    add_site(profile, tree[push].sites, {"predict", "/src/push.cpp", 40}, 3);
    add_site(profile, tree[push].sites, {"correct", "/src/push.cpp", 77}, 2);
    add_site(profile, tree[push].sites, {"stripped", "", 0}, 1);
    profile.views["x"].allocations = 1;
    add_site(profile, profile.views["x"].sites, {"main", "/src/main.cpp", 5});
    builder.add(profile, "node-" + std::to_string(rank) + ".kp.json");
  }
}

/// The GPU works in the first 4 s, and then idles while the host is in MPI and in its own code.
void add_idle_gpu(SummaryBuilder& builder) {
  Profile profile = run_of(10);
  profile.timing = TimingMethod::device;
  profile.accounting.with_slices = 1;
  profile.devices.busy_seconds = 4;
  profile.devices.kernel_seconds = 3;
  const std::size_t force = add(profile, 0, Kind::parallel_for, "force", {});
  const std::size_t halo = add(profile, 0, Kind::region, "halo", {});
  const std::size_t send = add(profile, halo, Kind::mpi, "MPI_Send", {});
  const std::size_t wait = add(profile, halo, Kind::mpi, "MPI_Wait", {});
  CallTree& tree = profile.tree;
  add_calls(tree[0], {0, 10}, 0, 10);
  tree[0].slices.add(Sliced::gpu_busy_seconds, 4, {0, 4});
  add_calls(tree[force], {0, 4}, 40, 0.5);
  tree[force].metrics.add(metric::launch_seconds, 0.5);
  tree[force].metrics.add(metric::gpu_seconds, 3.0);
  tree[force].slices.add(Sliced::gpu_seconds, 3, {0, 4});
  add_calls(tree[halo], {4, 8}, 4, 4);
  add_calls(tree[send], {4, 8}, 4, 1);
  add_calls(tree[wait], {4, 8}, 4, 3);
  tree[send].metrics.add(metric::gpu_idle_seconds, 1.0);
  tree[wait].metrics.add(metric::gpu_idle_seconds, 3.0);
  tree[0].metrics.add(metric::gpu_idle_seconds, 2.0);
  builder.add(profile, "node-1.kp.json");
}

CallNode& add_gpu_kernel(Profile& profile, std::size_t parent, const std::string& label,
                         const Timing& on_gpu) {
  constexpr double launch_seconds = 0.001;
  CallNode& node = profile.tree[add(profile, parent, Kind::parallel_for, label, on_gpu)];
  node.timing.seconds = launch_seconds;
  node.metrics.add(metric::launch_seconds, launch_seconds);
  node.metrics.add(metric::gpu_seconds, on_gpu.seconds);
  return node;
}

/// Its calls took from 983 us to 1.2 ms, though by its buckets the shortest took less and the
/// longest more. Two more calls gave the GPU no work.
Timing calls_beyond_their_buckets() {
  Timing timing{5, 0.0033};
  timing.durations.include(983e-6, 1200e-6);
  for (const double seconds : {950e-6, 1100e-6, 1260e-6})
    timing.durations.add({Durations::bucket_of(seconds), 1});
  return timing;
}

void add_gpu_copies(Profile& profile) {
  const auto copy = [&](const CopyRoute& route, const Timing& timing, std::uint64_t bytes) {
    add_copy(profile, route, timing, bytes);
    profile.tree.back().metrics.add(metric::gpu_seconds, 0.01);
  };
  copy({"Cuda", "Host", "x", "x_mirror"}, calls_of(2, 0.1), 8 * mib);
  copy({"Host", "Cuda", "cuda_y", "host_y"}, calls_of(2, 0.05), 4 * mib);
  copy({"Cuda", "CudaHostPinned", "z", "mesh->z"}, calls_of(2, 0.02), 2 * mib);
  // Three rows are named `count`, and only the shortest two have so many calls as to be findings.
  copy({"Cuda", "Cuda", "count", "counts"}, calls_of(1, 0.5), mib);
  copy({"Cuda", "Host", "count", "Scalar"}, calls_of(9000, 4e-5), 36'000);
  copy({"Host", "Cuda", "count", "count"}, calls_of(9000, 3e-5), 36'000);
}

/// Each rank has a GPU of its own. Rank 0 has the higher peaks, and only rank 1 leaks on the host.
Profile rank_on_own_gpu(int rank) {
  Profile profile = run_of(10, rank);
  const double force_seconds = rank == 0 ? 2 : 3;
  profile.timing = TimingMethod::device;
  profile.accounting.with_blocked = 1;
  profile.hardware.gpus["Model X"] = {"9.0", 132, 2048, 32, 65536, mib / 8, 80 * mib, 3000 * mib};
  profile.devices.busy_seconds = force_seconds + 0.125;
  profile.devices.kernel_seconds = force_seconds;
  profile.devices.gpus[static_cast<std::uint32_t>(rank)] = {
      1, force_seconds + 0.125, {{7, {40, force_seconds}}, {13, {9, 0.517}}}};

  CallNode& force = add_gpu_kernel(profile, 0, "force", calls_of(40, force_seconds / 40));
  force.shapes.add(
      {{{10'560, 1, 1}, {16, 2, 1}, 20, 0, 0, 32, 132, 32, 0.5, OccupancyLimit::blocks},
       40,
       force_seconds,
       40 * 10'560});
  add_site(profile, force.sites, {"advance", "/src/force.cpp", 12});
  const std::size_t sort = add(profile, 0, Kind::region, "sort", calls_of(1, 3.3));
  add_gpu_kernel(profile, sort, "bin", calls_of(1, 0.06));
  add_gpu_kernel(profile, sort, "iota", calls_of(1, 1e-6));
  add(profile, sort, Kind::fence, "last element", calls_of(1, 0.2));
  add_gpu_kernel(profile, 0, "iota", calls_of(1, 0.02));
  add_gpu_kernel(profile, 0, "pack", calls_beyond_their_buckets());
  add(profile, 0, Kind::mpi, "MPI_Wait", calls_of(4, rank == 0 ? 0.5 : 0.25));
  profile.tree.back().metrics.add(metric::gpu_idle_seconds, 1.0);
  add_gpu_copies(profile);

  const std::uint64_t peak = rank == 0 ? 18 * mib : 9 * mib;
  profile.memory.push_back({"Cuda", peak, 1, {}, {{"x", 1, peak}}, {{"x", 1, 9 * mib}}, {}});
  profile.memory.push_back({"Host", peak / 16, 2, {}, {{"x_mirror", 1, peak / 16}}, {}, {}});
  if (rank == 1) profile.memory[1].leaked = {{"x", 1, 16}, {"tag", 1, 8}};
  profile.views["x"] = {2, 0, peak};
  return profile;
}

void add_two_gpus(SummaryBuilder& builder) {
  for (const int rank : {0, 1})
    builder.add(rank_on_own_gpu(rank), "node-" + std::to_string(rank) + ".kp.json");
}

/// The same ranks, through the file of a merged profile. An older one gives no leak's space.
void add_merged_gpus(SummaryBuilder& builder, bool is_older) {
  ProfileSum sum;
  for (const int rank : {0, 1}) sum.add(rank_on_own_gpu(rank), "node");
  JobProfile job = std::move(sum).finish();
  if (is_older) job.leaks = {{{"x", ""}, {2, 18 * mib}}, {{"tag", ""}, {1, 8}}};
  builder.add(from_profile_json<JobProfile>(to_profile_json(job)).value(), "job.kp.json");
}

void add_launch_facts(SummaryBuilder& builder) {
  Profile profile = run_of(10);
  profile.hardware = {8, 16, {{"Model X", {"9.0", 132, 2048, 32, 65536, 0, 80 * mib, 3000 * mib}}}};
  profile.accounting.core_wait_seconds = 0.5;
  CallNode& force = profile.tree[add(profile, 0, Kind::parallel_for, "force", calls_of(1, 4))];
  force.shapes.add(
      {{{10'560, 1, 1}, {16, 2, 1}, 20, 0, 0, 32, 132, 32, 0.5, OccupancyLimit::blocks},
       1,
       4,
       10'560});
  CallNode& relax = profile.tree[add(profile, 0, Kind::parallel_for, "relax", calls_of(1, 2))];
  relax.metrics.add(metric::parallel_seconds, 2.0);
  relax.metrics.add(metric::mean_thread_seconds, 1.5);
  builder.add(profile, "node-1.kp.json");
}

/// Of a second in which the GPU's units were busy for these shares.
GpuCounts counts_of(double memory_share, double compute_share) {
  GpuCounts counts;
  counts[Count::seconds] = counts[Count::usable_seconds] = 1;
  counts[Count::samples] = counts[Count::bursts] = 100;
  counts[Count::read_bytes] = memory_share * 2000 * mib;
  counts[Count::written_bytes] = memory_share * 1000 * mib;
  counts[Count::memory_seconds] = memory_share;
  counts[Count::l2_seconds] = memory_share / 2;
  counts[Count::l1_seconds] = memory_share / 4;
  counts[Count::compute_seconds] = counts[Count::fp64_seconds] = compute_share;
  counts[Count::active_seconds] = 0.95;
  return counts;
}

/// The GPU's counters give each verdict, and two kernels the same spot. The run draws 100 W for 4
/// s, and then 400 W in `solve`.
void add_counters_and_energy(SummaryBuilder& builder) {
  Profile profile = run_of(10);
  profile.timing = TimingMethod::device;
  profile.accounting.with_slices = 1;
  profile.devices.busy_seconds = 5.9;
  profile.devices.kernel_seconds = 5.9;
  const std::size_t solve = add(profile, 0, Kind::region, "solve", {});
  add_calls(profile.tree[0], {0, 10}, 0, 10);
  add_calls(profile.tree[solve], {4, 10}, 1, 6);
  profile.tree[0].slices.add(Sliced::joules, 400, {0, 4});
  profile.tree[0].slices.add(Sliced::joules, 2400, {4, 10});
  profile.energy = {1, {{"nvml", {2100, {}}}, {"powercap", {700, {}}}}};
  const auto kernel = [&](const std::string& label, double seconds, const GpuCounts& counts) {
    add_gpu_kernel(profile, solve, label, calls_of(10, seconds / 10));
    profile.gpu_counts[{label, Kind::parallel_for}] = counts;
  };
  kernel("triad", 2, counts_of(0.9, 0.25));
  kernel("gather", 1.5, counts_of(0.2, 0.1));
  kernel("<b>copy</b>", 1, counts_of(0.9, 0.25));
  kernel("dense", 0.5, counts_of(0.05, 0.8));
  kernel("asleep", 0.5, counts_of(0, 0));
  kernel("rare", 0.1, {});
  for (const auto& [label, loss] : {std::pair{"tiny", Count::too_short_seconds},
                                    {"beside", Count::overlapped_seconds},
                                    {"crowded", Count::shared_seconds}}) {
    GpuCounts counts;
    counts[loss] = 1;
    kernel(label, 0.1, counts);
  }
  builder.add(profile, "node-1.kp.json");
}

/// Bursts saw 10 of the 100 calls of `force`, `pack` only outside `output`, and never `dump`.
Profile light_rank(int rank) {
  Profile profile = run_of(10, rank);
  profile.timing = TimingMethod::device;
  profile.accounting.with_slices = 1;
  profile.gpu_bursts = {5, 0.25, 10};
  profile.devices.busy_seconds = 6;
  profile.devices.kernel_seconds = 5.99;
  profile.devices.busy_margin_seconds = 0.21;
  profile.devices.gpus[0] = {1, 6, {{7, {200, 6}}}};
  add_calls(profile.tree[0], {0, 10}, 0, 10);
  profile.tree[0].slices.add(Sliced::gpu_busy_seconds, 6, {0, 10});
  const auto launch = [&](std::size_t parent, const std::string& label, int calls) -> CallNode& {
    CallNode& node = profile.tree[add(profile, parent, Kind::parallel_for, label, {})];
    add_calls(node, {0, 10}, calls, 0.01);
    node.timing.durations = {};
    node.metrics.add(metric::launch_seconds, 0.01);
    return node;
  };
  const auto estimate = [](CallNode& node, double seconds, double margin) {
    node.timing.durations = calls_of(10, seconds / 100).durations;
    node.metrics.add(metric::gpu_seconds, seconds);
    node.metrics.add(metric::gpu_margin_seconds, margin);
    node.slices.add(Sliced::gpu_seconds, seconds, {0, 10});
  };
  estimate(launch(0, "force", 100), 5, 0.12);
  estimate(launch(0, "pack", 100), 0.99, 0.085);
  estimate(launch(0, "steady", 100), 0.002, 0);
  const std::size_t output = add(profile, 0, Kind::region, "output", calls_of(1, 0.5));
  for (const char* label : {"pack", "dump"})
    launch(output, label, 10).metrics.add(metric::untimed_calls, std::uint64_t{10});
  add_copy(profile, {"Cuda", "Host", "x", "x_mirror"}, calls_of(2, 0.1), 8 * mib);
  profile.tree.back().metrics.add(metric::gpu_seconds, 0.01);
  profile.tree.back().metrics.add(metric::gpu_margin_seconds, 0.00245);
  return profile;
}

void add_light_run(SummaryBuilder& builder) {
  for (const int rank : {0, 1})
    builder.add(light_rank(rank), "node-" + std::to_string(rank) + ".kp.json");
}

void add_threads_and_depth(SummaryBuilder& builder) {
  Profile profile = run_of(10);
  const std::size_t threads = add(profile, 0, Kind::region, "threads", calls_of(1, 5));
  add(profile, threads, Kind::parallel_for, "left", calls_of(4, 5));
  add(profile, threads, Kind::parallel_for, "right", calls_of(1, 5));
  for (std::size_t depth = 1, parent = 0; depth <= 25; ++depth) {
    parent = add(profile, parent, Kind::region, "level " + std::to_string(depth), calls_of(1, 4));
  }
  builder.add(profile, "node-1.kp.json");
}

void add_unfinished_launches(SummaryBuilder& builder) {
  Profile profile = run_of(2);
  profile.complete = false;
  profile.timing = TimingMethod::launch;
  add(profile, 0, Kind::parallel_for, "axpy", calls_of(1, 0.5));
  profile.memory.push_back({"Cuda", mib, 1, {}, {}, {{"x", 1, mib}}, {}});
  builder.add(profile, "node-1.kp.json");
}

void add_many_kernels(SummaryBuilder& builder) {
  Profile profile = run_of(200);
  for (int index = 0; index < 10000; ++index) {
    const std::string number = std::to_string(index);
    add(profile, 0, Kind::parallel_for, "kernel " + number, calls_of(1, 0.01 + index * 1e-6));
    profile.views["view " + number].allocations = 1;
  }
  profile.memory.push_back({"Host", mib, 1, {}, {}, {}, {}});
  for (const auto& [name, use] : profile.views) profile.memory[0].leaked.push_back({name, 1, 8});
  builder.add(profile, "node-1.kp.json");
}

void add_hostile_labels(SummaryBuilder& builder) {
  const std::string markup = "</script><img src=x onerror=alert(1)>";
  Profile profile = run_of(10);
  for (const std::string& label :
       {markup, std::string("<!--<script>"), std::string(R"("a" 'b' \ &amp; `${c}`)"),
        std::string("bad \xff\xc3 \x1b[31m\n"), std::string("{\"placeholder\": true}"),
        std::string("größe"), std::string(65536, 'W')}) {
    add(profile, 0, Kind::parallel_for, label, calls_of(1, 1));
  }
  add(profile, 0, Kind::region, markup, calls_of(1, 1));
  add(profile, 0, Kind::fence, markup, calls_of(1, 1));
  add_site(profile, profile.tree.back().sites, {markup, markup, 1});
  profile.accounting.with_slices = 1;
  add_calls(profile.tree[0], {0, 10}, 0, 10);
  for (std::size_t index = 1; index < profile.tree.size(); ++index)
    add_calls(profile.tree[index], {0, 10}, 1, 0.01);
  add_copy(profile, {markup, markup, markup, markup}, calls_of(1, 1), 8);
  profile.sections[markup] = calls_of(1, 1);
  profile.dual_views[markup] = {};
  profile.memory.push_back({markup, 8, 1, {markup}, {{markup, 1, 8}}, {{markup, 1, 8}}, {{1, 8}}});
  profile.run.command = {markup};
  profile.run.metadata = {{markup, markup}, {"Default Device", markup + '\xff'}};
  profile.repairs = {{"repair", 1, markup}};
  builder.add(profile, markup);
}

void add_timer_file(SummaryBuilder& builder) {
  const KernelTable table{4, {{Kind::parallel_for, "axpy", Timing{10, 3}}}};
  builder.add(from_dat(to_dat(table)), "node-1.dat");
}

const std::map<std::string, void (*)(SummaryBuilder&)> samples{
    {"every-part", add_every_part},
    {"4-ranks", [](SummaryBuilder& builder) { add_ranks(builder, 4); }},
    {"4096-ranks", [](SummaryBuilder& builder) { add_ranks(builder, 4096); }},
    {"gpu-and-host", add_gpu_rank_and_host_rank},
    {"drift", add_drift},
    {"window-of-drift",
     [](SummaryBuilder& builder) {
       builder = SummaryBuilder({std::nullopt, Instant{10}, Instant{14}});
       add_drift(builder);
     }},
    {"launch-facts", add_launch_facts},
    {"two-gpus", add_two_gpus},
    {"merged-gpus", [](SummaryBuilder& builder) { add_merged_gpus(builder, false); }},
    {"older-merged-gpus", [](SummaryBuilder& builder) { add_merged_gpus(builder, true); }},
    {"counters-and-energy", add_counters_and_energy},
    {"light", add_light_run},
    {"window-of-light",
     [](SummaryBuilder& builder) {
       builder = SummaryBuilder({std::nullopt, Instant{0}, Instant{2}});
       add_light_run(builder);
     }},
    {"idle-gpu", add_idle_gpu},
    {"threads-and-depth", add_threads_and_depth},
    {"unfinished-launches", add_unfinished_launches},
    {"many-kernels", add_many_kernels},
    {"hostile-labels", add_hostile_labels},
    {"timer-file", add_timer_file},
    {"nothing", [](SummaryBuilder& builder) { builder.add(Profile{}, "node-1.kp.json"); }}};

}  // namespace
}  // namespace kp::test

int main(int count, char** arguments) {
  kp::SummaryBuilder builder;
  kp::test::samples.at(count > 1 ? arguments[1] : "")(builder);
  const kp::Summary summary = std::move(builder).finish();
  const std::vector<kp::Finding> findings = kp::find_findings(summary);
  const bool wants_text = count > 2 && std::string_view(arguments[2]) == "--text";
  kp::ReportView everything;
  everything.all = true;
  kp::TextStyle full_names;
  full_names.full_names = true;
  std::cout << (wants_text ? kp::to_report_text(summary, findings, everything, full_names)
                           : kp::to_html(summary, findings));
}
