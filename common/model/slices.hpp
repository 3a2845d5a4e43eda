// Totals hide that a run changes: a slow start-up, or steps that get dearer. So each call path also
// keeps its amounts by slice of the run. All slices are equally long, and a long run joins them in
// pairs, so that their number stays bounded.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

namespace kp {

/// What is kept by slice. A call counts in the slice in which it ends, and its time in each slice
/// that it covers.
enum class Sliced : std::uint8_t {
  calls,
  seconds,  ///< On the host.
  bytes,
  gpu_seconds,
  gpu_idle_seconds,
  // Only the root has these three.
  gpu_busy_seconds,
  gpu_kernel_seconds,
  joules,  ///< In a job, a counter is in here once for each rank that read it.
};

/// From `from` seconds into the run, up to `to`.
struct Period {
  double from = 0;
  double to = 0;
};

class Slices {
 public:
  static constexpr std::size_t most = 128;
  static constexpr int highest_level = 40;

  /// A slice is a power of two of seconds long, so that its ends are exact in a double.
  static double seconds_at_level(int level) {
    return static_cast<double>(std::int64_t{1} << level) / 1024;
  }
  /// The lowest at which the slices cover that many seconds.
  static int level_for(double seconds);

  struct Series {
    Sliced quantity = Sliced::calls;
    std::uint32_t first = 0;  ///< The slice of the first amount.
    std::vector<double> amounts;
  };

  Slices() = default;
  Slices(int level, std::vector<Series> series) : level_(level), series_(std::move(series)) {}

  int level() const { return level_; }
  const std::vector<Series>& series() const { return series_; }
  bool empty() const { return series_.empty(); }

  /// Shares `amount` evenly over the period, which may be an instant.
  void add(Sliced quantity, double amount, Period period);
  /// Cheaper, for an instant.
  void add_at(Sliced quantity, double amount, double seconds);
  /// The result has the higher of the two levels.
  Slices& operator+=(const Slices& other);
  /// Does nothing if `level` is not higher.
  void coarsen(int level);

  double sum(Sliced quantity) const;
  /// For each of the first `count` slices.
  std::vector<double> amounts(Sliced quantity, std::size_t count) const;

  /// Keeps the shares of the slices, and gives them this sum.
  void scale_to(Sliced quantity, double sum);
  void erase(Sliced quantity);
  /// Keeps the slices that begin in the period.
  void keep(Period period);

 private:
  const Series* find(Sliced quantity) const;
  /// The series holds these slices and all between them from then on.
  Series& covering(Sliced quantity, std::size_t first, std::size_t last);

  int level_ = 0;
  std::vector<Series> series_;  ///< In order of quantity.
};

}  // namespace kp
