// Code between the kernels runs on one thread, while the other threads or the GPU stand by. That is
// the finding `host-code` or, on a GPU, `gpu-idle`.
#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/findings/adviser.hpp"

namespace kp {
namespace {

/// The serial host code in all regions of one name, or else in one function outside all regions.
struct SerialCode {
  double seconds = 0;
  double lost_seconds = 0;  ///< What it would gain as a kernel that scales perfectly.
  std::map<std::string, double> functions;
};

/// As GCC and Clang name the bodies of the program's own parallel regions.
bool is_openmp_body(std::string_view function) {
  return contains(function, "_omp_fn") || contains(function, "omp_outlined");
}

/// The allocator, and the system calls for memory and files. Where the operating system is sampled
/// too, its time counts for those, under one of glibc's aliases, such as `__GI___libc_write`.
bool is_system_function(std::string_view function) {
  for (const std::string_view prefix : {"__", "GI_", "__", "libc_", "_int_"}) {
    if (starts_with(function, prefix)) function.remove_prefix(prefix.size());
  }
  for (const std::string_view suffix : {"_nocancel", "64"}) {
    if (ends_with(function, suffix)) function.remove_suffix(suffix.size());
  }
  const auto names = {"free",           "cfree",   "calloc",    "realloc", "memalign",
                      "posix_memalign", "brk",     "sbrk",      "mmap",    "munmap",
                      "mremap",         "madvise", "mprotect",  "open",    "close",
                      "read",           "write",   "pread",     "pwrite",  "readv",
                      "writev",         "fsync",   "fdatasync", "openat",  "lseek"};
  return std::find(names.begin(), names.end(), function) != names.end();
}

/// Streams of C and C++, and the conversions between numbers and text that they call. Without the
/// libraries' debug information, most of those functions have no name.
bool is_stream_function(std::string_view function) {
  const auto names = {"fwrite",
                      "fread",
                      "fputs",
                      "fputc",
                      "fgets",
                      "fgetc",
                      "putc",
                      "getc",
                      "fflush",
                      "hack_digit",
                      "round_and_return",
                      "str_to_mpn"};
  return std::find(names.begin(), names.end(), function) != names.end() ||
         starts_with_any(function, {"_IO_", "__mpn_", "std::num_get", "std::num_put",
                                    "std::istream", "std::ostream", "std::basic_filebuf",
                                    "(in libc.", "(in libc-", "(in libstdc++"}) ||
         contains_any(function, {"printf", "scanf", "__strto"});
}

/// No kernel could take over what Kokkos, the system or a GPU's driver does between launches.
bool is_runtime(std::string_view function) {
  return has_kokkos_prefix(function) || is_system_function(function) ||
         is_stream_function(function) || function == leaf_label::kp_itself ||
         contains_any(function,
                      {"malloc", "_int_free", "syscall", "basic_string", "ioctl", "(in libcuda"});
}

std::map<std::pair<std::string, Kind>, SerialCode> serial_code_of(const Summary& summary,
                                                                  bool on_gpu) {
  const CallTree& tree = summary.tree;
  const OwnCost own_cost(summary);
  const std::vector<BudgetRow> rows = budget_rows_of(tree);
  const std::vector<double> own = own_seconds_of(tree, summary.seconds);
  std::vector<double> serial = own;
  std::vector<double> in_openmp(tree.size());
  std::vector<double> in_streams(tree.size());
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    if (node.kind == Kind::blocked || node.label == leaf_label::waiting_for_core ||
        (node.kind == Kind::function && is_runtime(node.label)))
      serial[node.parent] -= node.timing.seconds;
    if (node.kind == Kind::function && is_stream_function(node.label))
      in_streams[node.parent] += node.timing.seconds;
    if (node.kind == Kind::function && is_openmp_body(node.label))
      in_openmp[node.parent] += node.timing.seconds;
    serial[node.parent] -= static_cast<double>(node.timing.calls) * own_cost.per_call(node.kind);
  }
  const double threads = std::min(summary.hardware.threads, summary.hardware.cores);
  const auto share_lost = [&](std::size_t region) {
    return on_gpu ? std::min(1.0, ratio(tree[region].gpu_idle_seconds(), own[region]))
                  : 1 - 1 / threads;
  };

  std::map<std::pair<std::string, Kind>, SerialCode> code;
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    const bool is_serial_function = node.kind == Kind::function && !starts_with(node.label, "(") &&
                                    !is_openmp_body(node.label) && !is_runtime(node.label);
    if (is_serial_function && node.parent != 0) {
      code[{tree[node.parent].label, Kind::region}].functions[node.label] += node.timing.seconds;
    } else if (is_serial_function) {
      // Any function may be one that the program's own parallel regions call.
      const double seconds =
          std::max(0.0, node.timing.seconds - tree[0].metrics.number(metric::parallel_seconds));
      code[{node.label, node.kind}] = {seconds, seconds * share_lost(0), {}};
    } else if (node.kind == Kind::region && rows[index] == BudgetRow::host &&
               node.other_threads_seconds() == 0) {
      // What is left of a loop that reads or writes is mostly the streams' helpers, such as
      // `memcpy`.
      if (in_streams[index] > serial[index]) continue;
      const double parallel =
          std::max(in_openmp[index], node.metrics.number(metric::parallel_seconds));
      const double seconds = std::max(0.0, serial[index] - parallel);
      SerialCode& region = code[{node.label, node.kind}];
      region.seconds += seconds;
      region.lost_seconds += seconds * share_lost(index);
    }
  }
  return code;
}

std::string main_function_text(const SerialCode& code) {
  constexpr std::size_t name_bytes = 60;
  for (const auto& [name, seconds] : code.functions) {
    if (seconds > code.seconds / 2)
      return ", mostly in " + short_names({name}, name_bytes).front() + ',';
  }
  return "";
}

}  // namespace

void check_host_code(Adviser& adviser) {
  constexpr double least_share = 0.1;
  const Summary& summary = adviser.summary;
  const double least_seconds = std::max(20e-3, 5 * summary.accounting.sample_seconds);
  const bool on_gpu = adviser.knows_gpu_idle();
  const std::uint32_t threads = std::min(summary.hardware.threads, summary.hardware.cores);
  // Where MPI calls or blocked time were not measured, they would pass for host code.
  const Accounting& measured = summary.accounting;
  if (std::min(measured.with_mpi, measured.with_blocked) < summary.rank_count() ||
      (!on_gpu && (summary.timing != TimingMethod::host || threads < 2)))
    return;
  // Without the threads' times, the program's own parallel regions would pass for serial code.
  if (!on_gpu && summary.metric_totals.number(metric::parallel_seconds) == 0) return;
  for (const auto& [subject, code] : serial_code_of(summary, on_gpu)) {
    const double saved = summary.per_rank(code.lost_seconds);
    if (!adviser.matters(saved, least_share, least_seconds)) continue;
    const auto& [name, kind] = subject;
    Sites sites;
    for (const JobRow& row : kind == Kind::region ? summary.regions : summary.host_functions) {
      if (row.label == name) sites = row.sites;
    }
    const std::string seen = "Its host code runs for " +
                             seconds_text(summary.per_rank(code.seconds)) +
                             main_function_text(code) + " while ";
    if (on_gpu) {
      adviser.add("gpu-idle", name, sites, seen + "the GPU has no work",
                  "Turn its loops into kernels, or launch the next kernels before it, so that the "
                  "two overlap.",
                  {saved, true});
    } else {
      adviser.add("host-code", name, sites,
                  seen + counted(threads - 1, "other thread") + " could help",
                  "Turn its loops into a parallel_for or a parallel_reduce.", {saved, true});
    }
  }
}

}  // namespace kp
