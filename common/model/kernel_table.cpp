#include "model/kernel_table.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "kokkos/kokkos_labels.hpp"
#include "kokkos/names.hpp"
#include "model/ratio.hpp"

namespace kp {
namespace {

class Flattener {
 public:
  explicit Flattener(const CallTree& tree) : tree_(tree), children_(children_of(tree)) {
    visit_children(0, nullptr);
  }

  std::vector<KernelRow> rows() && {
    std::stable_sort(parts_.begin(), parts_.end(),
                     [](Part a, Part b) { return key_of(*a.node) < key_of(*b.node); });
    std::vector<KernelRow> rows;
    rows.reserve(parts_.size());
    for (auto part = parts_.begin(); part != parts_.end();) {
      const Key key = key_of(*part->node);
      Timing sum;
      for (; part != parts_.end() && key_of(*part->node) == key; ++part) {
        const Timing& timing = part->node->timing;
        sum += part->is_in_itself ? Timing{timing.calls, 0, 0, timing.durations} : timing;
      }
      if (sum.calls > 0) rows.push_back({key.second, std::string(key.first), std::move(sum)});
    }
    return rows;
  }

 private:
  using Key = std::pair<std::string_view, Kind>;
  /// A node that counts for a row. A map of the rows would take as much memory again as the table.
  struct Part {
    const CallNode* node;
    bool is_in_itself;
  };

  static Key key_of(const CallNode& node) { return {name_or_unnamed(node.label), node.kind}; }

  /// `outer_kernel` is the innermost one on the path, or null.
  void visit_children(std::size_t index, const CallNode* outer_kernel) {
    for (const std::size_t child : children_[index]) visit(child, outer_kernel);
  }

  void visit(std::size_t index, const CallNode* outer_kernel) {
    const CallNode& node = tree_[index];
    const bool kernel = is_kernel(node.kind);
    const bool nested_by_kokkos =
        outer_kernel != nullptr && is_part_of_kernel(node.label, outer_kernel->label);
    if (kernel ? nested_by_kokkos : node.kind != Kind::region) {
      visit_children(index, outer_kernel);
      return;
    }
    const auto [entry, is_outermost] = open_.insert(key_of(node));
    parts_.push_back({&node, !is_outermost});
    visit_children(index, kernel ? &node : outer_kernel);
    if (is_outermost) open_.erase(entry);
  }

  const CallTree& tree_;
  std::vector<std::vector<std::size_t>> children_;
  std::set<Key> open_;  ///< The rows of the visited node's ancestors.
  std::vector<Part> parts_;
};

KernelTable longest_first(KernelTable table) {
  std::sort(table.rows.begin(), table.rows.end(), [](const KernelRow& a, const KernelRow& b) {
    return std::tie(b.timing.seconds, a.label, a.kind) <
           std::tie(a.timing.seconds, b.label, b.kind);
  });
  return table;
}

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

KernelTable KernelTableSum::by_time() const { return longest_first(sum_); }

// In place, since this runs inside the application, on up to 250,000 rows.
KernelTable for_display(KernelTable table) {
  std::vector<KernelRow>& rows = table.rows;
  for (KernelRow& row : rows) row.label = display_name(row.label);
  const auto key = [](const KernelRow& row) { return std::tie(row.label, row.kind); };
  std::sort(rows.begin(), rows.end(),
            [&](const auto& a, const auto& b) { return key(a) < key(b); });
  for (std::size_t index = rows.size(); index-- > 1;) {
    if (key(rows[index - 1]) == key(rows[index])) rows[index - 1].timing += rows[index].timing;
  }
  const auto is_alike = [&](const auto& a, const auto& b) { return key(a) == key(b); };
  rows.erase(std::unique(rows.begin(), rows.end(), is_alike), rows.end());
  return longest_first(std::move(table));
}

}  // namespace kp
