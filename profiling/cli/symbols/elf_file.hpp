#pragma once

#include <libelf.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cli/symbols/address_ranges.hpp"

namespace kp {

/// A program, a library, or the debug information of one.
class ElfFile {
 public:
  /// Null unless `path` is a regular file in that format. A profile may name any path, such as that
  /// of a FIFO, which would block, or of a device.
  static std::unique_ptr<ElfFile> open(const std::string& path);

  explicit ElfFile(int descriptor) : descriptor_(descriptor) {}
  ~ElfFile();
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  Elf* elf() const { return elf_; }

  /// What `Module::build_id` is for this file.
  std::string identity() const;

  /// The name of the file that its debug information was moved to, if any.
  std::string debug_link() const;

  /// That of the function that holds `offset`, or else empty. Never the nearest one before it: in a
  /// stripped library, most functions have none.
  std::string_view symbol_at(std::uint64_t offset);

 private:
  int descriptor_;
  Elf* elf_ = nullptr;
  std::optional<AddressRanges<std::string_view>> symbols_;
};

}  // namespace kp
