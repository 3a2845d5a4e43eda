#include "model/kernel_table.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "kokkos/kokkos_labels.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace {

std::pair<std::string_view, Kind> row_key(const CallNode& node) {
  return {name_or_unnamed(node.label), node.kind};
}

KernelTable longest_first(KernelTable table) {
  std::sort(table.rows.begin(), table.rows.end(), [](const KernelRow& a, const KernelRow& b) {
    return std::tie(b.timing.seconds, a.label, a.kind) <
           std::tie(a.timing.seconds, b.label, b.kind);
  });
  return table;
}

}  // namespace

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

void for_each_row_node(const CallTree& tree, const std::function<void(std::size_t, bool)>& visit) {
  const std::vector<std::vector<std::size_t>> children = children_of(tree);
  std::set<std::pair<std::string_view, Kind>> open_rows;
  // `outer_kernel` is the innermost kernel on the path to `parent`, or null.
  const std::function<void(std::size_t, const CallNode*)> walk = [&](std::size_t parent,
                                                                     const CallNode* outer_kernel) {
    for (const std::size_t index : children[parent]) {
      const CallNode& node = tree[index];
      const bool kernel = is_kernel(node.kind);
      if (kernel ? outer_kernel != nullptr && is_part_of_kernel(node.label, outer_kernel->label)
                 : node.kind == Kind::copy || node.kind == Kind::fence || is_host_leaf(node.kind)) {
        walk(index, outer_kernel);
        continue;
      }
      const bool is_outermost = open_rows.count(row_key(node)) == 0;
      visit(index, is_outermost);
      if (children[index].empty()) continue;
      open_rows.insert(row_key(node));
      walk(index, kernel ? &node : outer_kernel);
      if (is_outermost) open_rows.erase(row_key(node));
    }
  };
  walk(0, nullptr);
}

// Sorts the nodes, since a map of the rows would take as much memory again as the table.
KernelTable flatten(const Measurements& profile) {
  std::vector<std::pair<const CallNode*, bool>> parts;
  for_each_row_node(profile.tree, [&](std::size_t index, bool is_outermost) {
    const CallNode& node = profile.tree[index];
    if (node.kind != Kind::external) parts.emplace_back(&node, is_outermost);
  });
  std::stable_sort(parts.begin(), parts.end(),
                   [](auto a, auto b) { return row_key(*a.first) < row_key(*b.first); });
  KernelTable table{profile.seconds, {}};
  table.rows.reserve(parts.size());
  for (auto part = parts.begin(); part != parts.end();) {
    const auto key = row_key(*part->first);
    Timing sum;
    for (; part != parts.end() && row_key(*part->first) == key; ++part) {
      const auto [node, is_outermost] = *part;
      sum.calls += node->timing.calls;
      sum.durations += node->timing.durations;
      if (is_outermost) sum += {0, node->work_seconds(), node->timing.squared_seconds};
    }
    if (sum.calls > 0) table.rows.push_back({key.second, std::string(key.first), std::move(sum)});
  }
  return table;
}

const RowIndex::Label& RowIndex::find_label(Kind kind, std::string_view text) {
  const auto is_wanted = [&](std::size_t known) {
    return labels_[known].kind == kind && labels_[known].text == text;
  };
  std::size_t index = labels_.empty() ? 0 : labels_[last_label_].next;
  if (labels_.empty() || !is_wanted(index)) {
    index = label_index_.find_or_add(0, text, labels_.size(), is_wanted);
    if (index == labels_.size()) {
      labels_.push_back({kind, std::string(text), find_name(kind, display_name(text)),
                         is_kernel(kind) && is_type_name(text)});
    }
    labels_[last_label_].next = index;
  }
  last_label_ = index;
  return labels_[index];
}

std::size_t RowIndex::find_name(Kind kind, const std::string& name) {
  const std::size_t row = name_index_.find_or_add(0, name, names_.size(), [&](std::size_t known) {
    return names_[known].first == kind && names_[known].second == name;
  });
  if (row == names_.size()) names_.emplace_back(kind, name);
  return row;
}

void KernelTableSum::add(const KernelTable& table) {
  add_run(table.seconds);
  for (const KernelRow& row : table.rows) add_row(row.kind, row.label, row.timing);
}

void KernelTableSum::add_row(Kind kind, std::string_view label, const Timing& timing) {
  const std::size_t row = index_.find_label(kind, label).row;
  if (row == sum_.rows.size()) sum_.rows.push_back({kind, index_.name_of(row), {}});
  sum_.rows[row].timing += timing;
}

KernelTable KernelTableSum::by_time() const { return longest_first(sum_); }

// This runs inside the application, on up to 250,000 rows, so it makes no second table.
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
