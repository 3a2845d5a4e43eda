// How names of hundreds of characters are made to fit a table.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "cli/analysis/summary.hpp"

namespace kp {

/// For each display name, one of at most `width` bytes (24 or more) that a person can read. Names
/// that fit stay as they are. Different names stay different.
std::vector<std::string> short_names(const std::vector<std::string>& names, std::size_t width);

/// A kernel that the user did not label has a C++ name of hundreds of characters. If each table
/// shortened that to its own room and told it from its own rows, one kernel would go by several
/// names. So such names are shortened once, against all kernels of the runs, for every view.
class KernelNames {
 public:
  /// Most tables have this room on a screen of 100 columns.
  static constexpr std::size_t width = 40;

  KernelNames(std::initializer_list<const Summary*> runs);

  /// A label that the user wrote stays as it is.
  const std::string& of(const std::string& name) const {
    const auto entry = short_by_full_.find(name);
    return entry == short_by_full_.end() ? name : entry->second;
  }

 private:
  std::map<std::string, std::string> short_by_full_;
};

}  // namespace kp
