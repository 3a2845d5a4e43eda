// Reads the text reports as a user's script would, with none of the project's own code.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kp {
struct KernelTable;
}

namespace kp::test {

struct Row {
  std::uint64_t calls = 0;
  double seconds = 0;
  std::vector<std::string> columns;  ///< The words of its numbers, as printed.
};

using Rows = std::map<std::string, Row>;
using Calls = std::map<std::string, std::uint64_t>;

/// The kernel timer's rows, by a key such as `ParFor axpy` or `Region solve`.
Rows timer_rows(const std::string& text);

/// Space-time-stack's trees, by a key such as `solve [region]/axpy [for]`.
Rows top_down_rows(const std::string& text);
Rows bottom_up_rows(const std::string& text);

Calls calls_of(const Rows& rows);
/// The same for a table that a test has read from a stored file, by label.
Calls calls_in(const KernelTable& table);

/// The lines of a space's block in space-time-stack's report, from `MAX MEMORY` on.
std::vector<std::string> memory_block(const std::string& text, const std::string& space);

/// The labels of the fences in kernel-logger's output, in order.
std::vector<std::string> logged_fences(const std::string& text);

}  // namespace kp::test
