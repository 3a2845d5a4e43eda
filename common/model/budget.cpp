#include "model/budget.hpp"

#include <algorithm>
#include <numeric>

#include "model/arithmetic.hpp"

namespace kp {
namespace {

BudgetRow row_of(Kind kind, const CallNode& parent, BudgetRow around) {
  if (kind == Kind::mpi) return BudgetRow::mpi;
  if (kind == Kind::blocked) return BudgetRow::blocked;
  if (around == BudgetRow::copies) return around;
  if (kind == Kind::copy) return BudgetRow::copies;
  if (kind == Kind::fence && (around != BudgetRow::kernels || parent.launch_seconds() > 0))
    return BudgetRow::fences;
  return is_kernel(kind) ? BudgetRow::kernels : around;
}

template <class SecondsOf>
std::vector<double> own_parts(const CallTree& tree, double run_seconds, SecondsOf seconds_of) {
  std::vector<double> own(tree.size());
  own[0] = run_seconds;
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    own[index] = seconds_of(node);
    if (!explains_own_time(node.kind)) own[node.parent] -= own[index];
  }
  for (double& seconds : own) seconds = std::max(0.0, seconds);
  return own;
}

}  // namespace

std::vector<BudgetRow> budget_rows_of(const CallTree& tree) {
  std::vector<BudgetRow> rows(tree.size(), BudgetRow::host);
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    rows[index] = row_of(node.kind, tree[node.parent], rows[node.parent]);
  }
  return rows;
}

std::vector<double> own_seconds_of(const CallTree& tree, double run_seconds) {
  return own_parts(tree, run_seconds, [](const CallNode& node) { return node.timing.seconds; });
}

ByBudgetRow<double> budget_of(const CallTree& tree, double run_seconds) {
  const std::vector<BudgetRow> rows = budget_rows_of(tree);
  std::vector<double> own = own_parts(tree, run_seconds, [](const CallNode& node) {
    return std::max(0.0, node.timing.seconds - node.other_threads_seconds());
  });
  for (std::size_t index = 1; index < tree.size(); ++index) {
    const CallNode& node = tree[index];
    if (!explains_own_time(node.kind)) continue;
    own[index] = node.kind == Kind::blocked ? std::min(own[index], own[node.parent]) : 0;
    own[node.parent] -= own[index];
  }
  const double scale = ratio(run_seconds, std::accumulate(own.begin(), own.end(), 0.0));
  ByBudgetRow<double> budget{};
  for (std::size_t index = 0; index < tree.size(); ++index)
    budget.of(rows[index]) += own[index] * scale;
  return budget;
}

}  // namespace kp
