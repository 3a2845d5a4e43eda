#pragma once

#include "model/call_tree.hpp"
#include "support/reports.hpp"

namespace kp::test {

/// The MPI calls of a tree, by a key such as `solve/MPI_Barrier`.
inline Rows mpi_nodes(const CallTree& tree) {
  Rows rows;
  for (const CallNode& node : tree) {
    if (node.kind != Kind::mpi) continue;
    std::string path = node.label;
    for (std::size_t above = node.parent; above != 0; above = tree[above].parent)
      path.insert(0, tree[above].label + '/');
    rows[path] = {node.timing.calls, node.timing.seconds, {}};
  }
  return rows;
}

}  // namespace kp::test
