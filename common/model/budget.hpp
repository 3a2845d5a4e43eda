// A table of kernels, copies and fences cannot say where a run went, since they nest in each other
// and leave gaps. The budget gives each instant to exactly one row.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "model/call_tree.hpp"

namespace kp {

enum class BudgetRow : std::uint8_t { kernels, copies, fences, mpi, host, blocked };

constexpr std::array budget_rows{BudgetRow::kernels, BudgetRow::copies, BudgetRow::fences,
                                 BudgetRow::mpi,     BudgetRow::host,   BudgetRow::blocked};

constexpr std::string_view budget_key(BudgetRow row) {
  constexpr std::array<std::string_view, budget_rows.size()> keys{"kernels", "copies", "fences",
                                                                  "mpi",     "host",   "blocked"};
  return keys.at(static_cast<std::size_t>(row));
}

template <class Value>
struct ByBudgetRow : std::array<Value, budget_rows.size()> {
  Value& of(BudgetRow row) { return this->at(static_cast<std::size_t>(row)); }
  const Value& of(BudgetRow row) const { return this->at(static_cast<std::size_t>(row)); }
};

/// For each node, the row that its own time belongs to. All that is inside a copy or a kernel is
/// part of it, except MPI calls, and the fence in which a kernel waits for a GPU that times itself.
std::vector<BudgetRow> budget_rows_of(const CallTree& tree);

/// For each node, its host time less that of its children. The root's time is `run_seconds`.
/// Sampled functions and blocked time only tell what an own time was, so they are not subtracted.
std::vector<double> own_seconds_of(const CallTree& tree, double run_seconds);

/// One thread's time, which adds up to `run_seconds`. A passive run's profile, or an older one,
/// does not tell threads apart: if they overlap by more than the run has room for, all rows shrink
/// alike.
ByBudgetRow<double> budget_of(const CallTree& tree, double run_seconds);

}  // namespace kp
