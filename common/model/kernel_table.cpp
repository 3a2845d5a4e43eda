#include "model/kernel_table.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "model/names.hpp"
#include "model/ratio.hpp"
#include "model/strings.hpp"

namespace kp {
namespace {

class Flattener {
 public:
  explicit Flattener(const CallTree& tree) : tree_(tree), children_(children_of(tree)) {
    visit_children(0, false);
  }

  std::vector<KernelRow> rows() const {
    std::vector<KernelRow> rows;
    for (const auto& [key, row] : rows_) {
      if (row.timing.calls > 0) rows.push_back({key.second, std::string(key.first), row.timing});
    }
    return rows;
  }

 private:
  struct Row {
    Timing timing;
    int open = 0;  ///< How many ancestors of the visited node belong to this row.
  };

  void visit_children(std::size_t index, bool in_kernel) {
    for (const std::size_t child : children_[index]) visit(child, in_kernel);
  }

  void visit(std::size_t index, bool in_kernel) {
    const CallNode& node = tree_[index];
    const bool kernel = is_kernel(node.kind);
    const bool nested_by_kokkos = in_kernel && starts_with(node.label, "Kokkos::Impl::");
    if (kernel ? nested_by_kokkos : node.kind != Kind::region) {
      visit_children(index, in_kernel);
      return;
    }
    Row& row = rows_[{name_or_unnamed(node.label), node.kind}];
    row.timing +=
        row.open == 0 ? node.timing : Timing{node.timing.calls, 0, 0, node.timing.durations};
    ++row.open;
    visit_children(index, in_kernel || kernel);
    --row.open;
  }

  const CallTree& tree_;
  std::vector<std::vector<std::size_t>> children_;
  std::map<std::pair<std::string_view, Kind>, Row> rows_;
};

}  // namespace

double KernelRow::seconds_per_call() const {
  return ratio(timing.seconds, static_cast<double>(timing.calls));
}

KernelTotals::KernelTotals(const KernelTable& table) {
  for (const KernelRow& row : table.rows) {
    if (!is_kernel(row.kind)) continue;
    ++rows;
    calls += row.timing.calls;
    seconds += row.timing.seconds;
  }
  seconds_outside = std::max(0.0, table.seconds - seconds);
  percent_of_run = percent(seconds, table.seconds);
}

KernelTable flatten(const Profile& profile) {
  return {profile.seconds, Flattener(profile.tree).rows()};
}

void KernelTableSum::add(const KernelTable& table) {
  add_run(table.seconds);
  for (const KernelRow& row : table.rows) add_row(row.kind, row.label, row.timing);
}

void KernelTableSum::add_row(Kind kind, std::string_view label, const Timing& timing) {
  std::size_t index = labels_.empty() ? 0 : labels_[last_label_].next;
  if (labels_.empty() || labels_[index].kind != kind || labels_[index].text != label) {
    index = find_or_add_label(kind, label);
    labels_[last_label_].next = index;
  }
  last_label_ = index;
  sum_.rows[labels_[index].row].timing += timing;
}

std::size_t KernelTableSum::find_or_add_label(Kind kind, std::string_view text) {
  const auto slot = static_cast<std::size_t>(kind);
  const auto [by_text, is_new_text] =
      label_by_text_.at(slot).try_emplace(std::string(text), labels_.size());
  if (is_new_text) {
    const auto [by_name, is_new_name] =
        row_by_name_.at(slot).try_emplace(display_name(text), sum_.rows.size());
    if (is_new_name) sum_.rows.push_back({kind, by_name->first, {}});
    labels_.push_back({kind, by_text->first, by_name->second});
  }
  return by_text->second;
}

KernelTable KernelTableSum::by_time() const {
  KernelTable table = sum_;
  std::sort(table.rows.begin(), table.rows.end(), [](const KernelRow& a, const KernelRow& b) {
    return std::tie(b.timing.seconds, a.label, a.kind) <
           std::tie(a.timing.seconds, b.label, b.kind);
  });
  return table;
}

KernelTable for_display(const KernelTable& table) {
  KernelTableSum sum;
  sum.add(table);
  return sum.by_time();
}

}  // namespace kp
