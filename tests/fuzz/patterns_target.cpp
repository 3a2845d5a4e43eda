#include "fuzz/output_checks.hpp"
#include "fuzz/targets.hpp"
#include "kernel-filter/patterns.hpp"
#include "kp/output.hpp"
#include "support/sandbox.hpp"

/// In place of the core's, which would print a line for nearly every input.
void kp::warn(std::string_view message) { fuzz::require(!message.empty(), "a warning has words"); }

namespace kp::fuzz {

bool fuzz_patterns(std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) return false;
  static const test::Sandbox folder;
  folder.write("patterns", std::string(bytes) + "\nthe last line\n");
  const Patterns patterns(folder.path("patterns"));
  require(patterns.match("the last line"), "a bad line leaves the others alone");
  // Only matching must end well: what matches is the library's business.
  for (const char* label : {"", "axpy", "aaaaaaaa", "N2ns3FooE/3Tag\xff\n"}) patterns.match(label);
  return true;
}

}  // namespace kp::fuzz
