// Source lines for a message that cannot wait until the run has ended. Reading debug information
// needs libdw and much memory, so the program `kp/resolve-stacks` beside the core does it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kp/api.hpp"

namespace kp {

/// Stacks, as `encode_stack` writes them, and the files that they refer to.
struct StackQuery {
  struct File {
    std::string key;
    std::string path;
    std::string build_id;
  };

  /// `modules` is a `CodeTable`'s or a `CodeMap`'s.
  template <class Modules>
  StackQuery(std::vector<std::string> encoded, const Modules& modules)
      : stacks(std::move(encoded)) {
    for (const auto& [key, module] : modules) files.push_back({key, module.path, module.build_id});
  }

  std::vector<std::string> stacks;
  std::vector<File> files;
};

/// For each stack, its first few frames outside Kokkos, innermost first, as printable text such as
/// `heat.cpp:42 (diffuse)`. The first may be a thin wrapper's, which one stack cannot show. A stack
/// that cannot be resolved gets one entry with its addresses, such as `app+0x1a2b 0x33f0`, and an
/// empty stack gets none.
///
/// This takes milliseconds at least, and 20 seconds at most. Any thread may call it, but no signal
/// handler. With the passive setting it starts no program, and gives the addresses.
KP_API std::vector<std::vector<std::string>> places_of_stacks(const StackQuery& query);

/// The helper's answer for each stack, which is empty where it has none. The `question` is `places`
/// or `view-symbol`.
KP_API std::vector<std::string> ask_about_stacks(std::string_view question,
                                                 const StackQuery& query);

}  // namespace kp
