#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/profile.hpp"

namespace kp {

struct KernelRow {
  Kind kind = Kind::parallel_for;
  std::string label;
  Timing timing;

  double seconds_per_call() const;
};

/// The kernel timer's view of a run: one row per kind and label, for kernels and regions.
struct KernelTable {
  double seconds = 0;
  std::vector<KernelRow> rows;
};

/// Sums over the rows that are kernels.
struct KernelTotals {
  explicit KernelTotals(const KernelTable& table);

  std::size_t rows = 0;
  std::uint64_t calls = 0;
  double seconds = 0;
  double seconds_outside = 0;  ///< Never negative, although kernels can overlap.
  double percent_of_run = 0;
};

/// The rows of a profile, in byte order of label. A span nested in itself counts every call, but
/// only the outermost's time. Since readers add rows up, a kernel that Kokkos itself nests in
/// another gets no row.
KernelTable flatten(const Profile& profile);

/// Adds up tables by display name, so that mangled and readable labels of one kernel meet.
class KernelTableSum {
 public:
  void add(const KernelTable& table);
  /// The parts of `add`.
  void add_run(double seconds) { sum_.seconds += seconds; }
  void add_row(Kind kind, std::string_view label, const Timing& timing);

  /// The sum, with the longest time first.
  KernelTable by_time() const;

 private:
  using Index = std::array<std::unordered_map<std::string, std::size_t>,
                           static_cast<std::size_t>(Kind::single) + 1>;

  /// A raw label that has been seen, which spares demangling it once per file.
  struct Label {
    Kind kind;
    std::string text;
    std::size_t row;
    std::size_t next = 0;  ///< The one that followed it last. Ranks mostly have one order.
  };

  std::size_t find_or_add_label(Kind kind, std::string_view text);

  KernelTable sum_;
  std::vector<Label> labels_;
  std::size_t last_label_ = 0;
  Index label_by_text_;
  Index row_by_name_;
};

/// One table as reports show it: under display names, with the longest time first.
KernelTable for_display(KernelTable table);

}  // namespace kp
