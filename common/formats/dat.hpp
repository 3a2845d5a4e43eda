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

/// Throws `FormatError` if the first 16 bytes or more show that the rest is not worth reading.
void check_start_of_dat(std::string_view bytes);

/// Throws `FormatError`.
KernelTable from_dat(std::string_view bytes);

/// As `sum.add(from_dat(bytes))`, but copies no label. If it throws, `sum` holds part of the file.
void add_dat(std::string_view bytes, KernelTableSum& sum);

}  // namespace kp
