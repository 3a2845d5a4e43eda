// Whatever is measured of a call path besides its calls and host time is a metric: a row of one
// table, as in pprof. The file format, the merge and the reports loop over that table, so a new
// metric needs no code in any of them.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace kp {

/// How two values combine: those of two calls, of a node and its children, or of two ranks.
enum class Merge : std::uint8_t { sum, max };

struct Metric {
  std::string id;     ///< Its key in JSON and CSV.
  std::string title;  ///< Its heading in a report.
  std::string unit;   ///< Reports scale `seconds` and `bytes`, and spell out any other but `count`.
  Merge merge = Merge::sum;
};

/// Stands for a row of one `MetricTable`. The built-in rows have the same keys in every table.
struct MetricKey {
  std::uint32_t number = 0;
  Merge merge = Merge::sum;
};

namespace metric {
constexpr MetricKey bytes{0};           ///< Copied. Only in a detailed profile.
constexpr MetricKey gpu_seconds{1};     ///< By the GPU's own clock.
constexpr MetricKey launch_seconds{2};  ///< The part of a kernel's host time that queued GPU work.
constexpr MetricKey gpu_idle_seconds{3};  ///< In which no GPU worked while the host was here.
/// The part of a node's host time on threads that the budget does not follow.
constexpr MetricKey other_threads_seconds{4};
constexpr MetricKey reduced_values{5};  ///< The counts of `MPI_Allreduce`.
/// Of a fence or copy: GPU idle time soon after it, in which the GPU would have had work if the
/// host had not waited there. It is also part of some other node's `gpu_idle_seconds`.
constexpr MetricKey idle_after_seconds{6};
/// Copied between a GPU and host memory that is not pinned, and the GPU time of that.
constexpr MetricKey pageable_bytes{7};
constexpr MetricKey pageable_seconds{8};
/// The time in OpenMP's parallel regions, and the part of it in which the average thread and the
/// slowest one worked. These are estimates from some of the regions, so their ratios count most.
constexpr MetricKey parallel_seconds{9};
constexpr MetricKey mean_thread_seconds{10};
constexpr MetricKey slowest_thread_seconds{11};
/// Where `gpu_seconds` are an estimate: half the width of its 95% confidence interval, and the
/// calls that it leaves out because no burst has timed their kernel.
constexpr MetricKey gpu_margin_seconds{12};
constexpr MetricKey untimed_calls{13};
/// The part of a node's host time in which the thread could have run, but others had the cores.
/// A profile has it only if perf told of context switches, and one thread raised all spans.
constexpr MetricKey core_wait_seconds{14};
constexpr std::size_t built_in_rows = 15;
}  // namespace metric

struct MetricRow : Metric {
  MetricKey key;

  /// Such a row has its own place in the file and in reports. We call the other rows custom.
  bool is_built_in() const { return key.number < metric::built_in_rows; }
};

class MetricTable {
 public:
  /// Finds or adds the row. Throws `std::runtime_error` if its id has another unit or merge here.
  MetricKey add(const Metric& metric);
  /// Adds every row of `other`. Returns their keys here, indexed by their keys' numbers there.
  std::vector<MetricKey> add(const MetricTable& other);

  /// Null if there is no such row.
  const MetricRow* find(const std::string& id) const;
  /// The built-in rows, and then the custom ones by id.
  const std::vector<MetricRow>& rows() const { return rows_; }
  std::vector<MetricRow> custom_rows() const {
    return {rows_.begin() + metric::built_in_rows, rows_.end()};
  }

 private:
  std::vector<MetricRow> rows_{
      {{"bytes", "Bytes copied", "bytes"}, metric::bytes},
      {{"gpu_seconds", "GPU time", "seconds"}, metric::gpu_seconds},
      {{"launch_seconds", "Launch time", "seconds"}, metric::launch_seconds},
      {{"gpu_idle_seconds", "GPU idle time", "seconds"}, metric::gpu_idle_seconds},
      {{"other_threads_seconds", "Time on other threads", "seconds"},
       metric::other_threads_seconds},
      {{"reduced_values", "Values reduced", "count"}, metric::reduced_values},
      {{"idle_after_seconds", "GPU idle time afterwards", "seconds"}, metric::idle_after_seconds},
      {{"pageable_bytes", "Pageable bytes", "bytes"}, metric::pageable_bytes},
      {{"pageable_seconds", "Time of pageable copies", "seconds"}, metric::pageable_seconds},
      {{"parallel_seconds", "Time in parallel regions", "seconds"}, metric::parallel_seconds},
      {{"mean_thread_seconds", "Average thread's time", "seconds"}, metric::mean_thread_seconds},
      {{"slowest_thread_seconds", "Slowest thread's time", "seconds"},
       metric::slowest_thread_seconds},
      {{"gpu_margin_seconds", "Uncertainty of GPU time", "seconds"}, metric::gpu_margin_seconds},
      {{"untimed_calls", "Calls without GPU time", "count"}, metric::untimed_calls},
      {{"core_wait_seconds", "Time waiting for a core", "seconds"}, metric::core_wait_seconds}};
};

/// A metric's value, which is never negative. A double would round a week's bytes, so integers stay
/// integers. Past 64 bits, a built-in metric saturates like other sums of bytes, and a custom one
/// becomes a double. A profile stores a double to nine decimals.
using Amount = std::variant<std::uint64_t, double>;

double to_double(const Amount& amount);
Amount rounded(const Amount& amount);

/// The values of one node or row. Most nodes have none, so zeros take no memory.
class MetricValues {
 public:
  Amount operator[](MetricKey key) const;
  double number(MetricKey key) const { return to_double((*this)[key]); }
  bool empty() const { return entries_.empty(); }

  /// All three combine as the metric merges.
  void add(MetricKey key, const Amount& amount);
  MetricValues& operator+=(const MetricValues& other);
  /// For values of another table. `keys` are from `MetricTable::add`.
  void add(const MetricValues& other, const std::vector<MetricKey>& keys);

  void erase(MetricKey key);
  void round();

 private:
  struct Entry {
    MetricKey key;
    Amount amount;
  };

  std::vector<Entry> entries_;
};

}  // namespace kp
