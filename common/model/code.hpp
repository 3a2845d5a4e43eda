// Places in the program's code. Reading debug information is too slow and heavy for a running job,
// so a profile stores addresses, and `kp` resolves them to source lines afterwards.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/rare_list.hpp"

namespace kp {

/// A program or shared library.
struct Module {
  std::string path;
  /// Tells this build from any other: its GNU build id in hex or, if it has none, another
  /// fingerprint of the file. Lines are taken only from a file that has the same.
  std::string build_id;
};

/// An address as its module's own symbol table gives it, so the same on each rank.
struct CodeAddress {
  std::string module;  ///< A key of `CodeTable::modules`: a short hash of the build id.
  std::uint64_t offset = 0;
};

/// A call stack is kept as text, innermost first, such as `9f3a11c2:1a2b 33f0 04be77d1:29d8f`. A
/// frame without a module is in that of the frame before. Equal stacks have equal text, so the
/// merge need not look inside.
std::string encode_stack(const std::vector<CodeAddress>& frames);
/// Empty if `text` is no stack.
std::vector<CodeAddress> decode_stack(std::string_view text);

struct SourceLine {
  std::string function;
  std::string file;  ///< Empty without debug information, and `line` is then 0.
  std::uint32_t line = 0;
  std::uint64_t offset = 0;  ///< Of a call that has no line, to tell it from others in `function`.
};

/// By stack.
using SourceLines = std::map<std::string, std::vector<SourceLine>>;

/// Without its folders.
inline std::string_view file_name_of(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// The stacks from which something was called, each with the estimated number of its calls.
class Sites {
 public:
  struct Site {
    std::string stack;
    double calls = 0;
  };

  void add(std::string_view stack, double calls);
  Sites& operator+=(const Sites& other);
  /// Keeps their shares.
  void scale_to(double calls);

  /// In order of their text.
  const std::vector<Site>& all() const { return sites_.read(); }

 private:
  RareList<Site> sites_;
};

/// What a profile knows of the code that its stacks refer to.
struct CodeTable {
  std::map<std::string, Module> modules;
  /// The stacks that `kp` has resolved. A site's has its first few frames outside Kokkos, innermost
  /// first. A sampled function's label is a stack of one frame, and has that function.
  SourceLines lines;

  CodeTable& operator+=(const CodeTable& other);
};

}  // namespace kp
