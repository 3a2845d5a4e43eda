// The kernel timer's JSON schemas. Scripts read some of them line by line, so the white space is
// frozen and no JSON library lays them out.
#pragma once

#include <string>
#include <string_view>

#include "model/kernel_table.hpp"

namespace kp {

/// What kp_json_writer prints: the current schema, with rows in the order of `table`.
std::string to_writer_json(const KernelTable& table);

/// What the kernel timer writes: the current schema and the older one, in one object.
std::string to_timer_json(const KernelTable& table);

/// What kp_kernel_timer_json writes: the oldest schema, which has a rank and no regions.
std::string to_ranked_timer_json(const KernelTable& table, int rank);

/// Whether the first bytes of a file have a key of one of the three.
bool has_timer_keys(std::string_view head);

/// Reads any of the three, as written by kp or by upstream. Throws `FormatError`.
KernelTable from_timer_json(std::string_view text);

}  // namespace kp
