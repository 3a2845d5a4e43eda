// Reads what the tools wrote. Every exception's message names the file and the cause.
#pragma once

#include <filesystem>
#include <variant>

#include "model/kernel_table.hpp"

namespace kp {

std::variant<Profile, KernelTable> read_input_file(const std::filesystem::path& path);

/// Faster than adding what `read_input_file` returns.
void add_input_file(const std::filesystem::path& path, KernelTableSum& sum);

}  // namespace kp
