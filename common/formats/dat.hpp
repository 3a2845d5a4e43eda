// The kernel timer's binary file, as docs/formats.md lays it out.
#pragma once

#include <string>
#include <string_view>

#include "model/kernel_table.hpp"

namespace kp {

std::string to_dat(const KernelTable& table);

/// The format has no magic number. This tells whether `bytes` start with a believable run time,
/// which no text does.
bool looks_like_dat(std::string_view bytes);

/// Throws `FormatError`.
KernelTable from_dat(std::string_view bytes);

}  // namespace kp
