#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/arithmetic.hpp"
#include "model/profile.hpp"

namespace kp {

struct KernelRow {
  Kind kind = Kind::parallel_for;
  std::string label;
  Timing timing;

  double seconds_per_call() const {
    return ratio(timing.seconds, static_cast<double>(timing.calls));
  }
};

/// The kernel timer's view of a run: one row per kind and label, for kernels and regions.
struct KernelTable {
  double seconds = 0;
  std::vector<KernelRow> rows;

  /// The room to reserve for a file or text of the table, since growing would briefly take two
  /// buffers. It is one size for all, so that each fits into the memory that the last has freed.
  std::size_t output_bytes() const { return rows.size() * 160; }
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

/// Visits, depth first, the kernels, regions and GPU work of `tree`. A span nested in
/// itself counts its calls, but its time is already in the outer span's: `is_outermost` is then
/// false. Readers add rows up, so a kernel that Kokkos itself nests in another is not visited.
void for_each_row_node(const CallTree& tree,
                       const std::function<void(std::size_t index, bool is_outermost)>& visit);

/// The calls and `work_seconds` of the visited kernels and regions, in byte order of label.
KernelTable flatten(const Measurements& profile);

/// Numbers rows by kind and display name, so that mangled and readable labels of one kernel meet.
/// Thousands of files repeat the same labels, so each label is demangled only once.
class RowIndex {
 public:
  struct Label {
    Kind kind;
    std::string text;
    std::size_t row;
    bool is_type_name;
    std::size_t next = 0;  ///< The label that followed it last. Ranks mostly have one order.
  };

  /// Both add a row if need be, with the next number.
  const Label& find_label(Kind kind, std::string_view text);
  std::size_t find_name(Kind kind, const std::string& name);

  const std::string& name_of(std::size_t row) const { return names_[row].second; }

 private:
  std::vector<Label> labels_;
  std::size_t last_label_ = 0;
  NameIndex label_index_;
  std::vector<std::pair<Kind, std::string>> names_;
  NameIndex name_index_;
};

/// Adds up tables by display name.
class KernelTableSum {
 public:
  void add(const KernelTable& table);
  /// The parts of `add`.
  void add_run(double seconds) { sum_.seconds += seconds; }
  void add_row(Kind kind, std::string_view label, const Timing& timing);

  /// The sum, with the longest time first.
  KernelTable by_time() const;

 private:
  KernelTable sum_;
  RowIndex index_;
};

/// One table as reports show it: under display names, with the longest time first.
KernelTable for_display(KernelTable table);

}  // namespace kp
