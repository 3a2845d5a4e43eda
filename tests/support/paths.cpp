// Where tests find what was built. No other source of the tests knows the build folder, so the
// compiler's cache serves them in every preset.
#include <algorithm>
#include <filesystem>

#include "base/text/strings.hpp"
#include "support/sandbox.hpp"

namespace kp::test {

std::string build_path(const std::string& name) { return KP_BUILD_DIR "/" + name; }

std::string tool(const std::string& name) {
  return KP_BUILD_DIR "/lib/libkp_" + name + KP_LIBRARY_SUFFIX;
}

std::vector<std::string> built_tools() {
  std::vector<std::string> libraries;
  for (const auto& entry : std::filesystem::directory_iterator(KP_BUILD_DIR "/lib")) {
    if (starts_with(entry.path().filename().string(), "libkp_") && !entry.is_symlink() &&
        entry.path().extension() == KP_LIBRARY_SUFFIX && entry.path() != tool("core")) {
      libraries.push_back(entry.path());
    }
  }
  std::sort(libraries.begin(), libraries.end());
  return libraries;
}

std::string test_tool(const std::string& name) {
  return KP_BUILD_DIR "/tests/lib/libkp_" + name + KP_LIBRARY_SUFFIX;
}

std::string tools(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ";") + tool(name);
  return list;
}

bool is_emulated() { return KP_IS_EMULATED != 0; }

std::string program(const std::string& name) {
  return (is_emulated() ? KP_BUILD_DIR "/tests/emulated/" : KP_BUILD_DIR "/bin/") + name;
}

std::string test_program(const std::string& name) {
  return build_path(is_emulated() ? "tests/emulated/" : "tests/bin/") + name;
}

std::string source_path(const std::string& name) { return KP_SOURCE_DIR "/" + name; }

std::string upstream_sample(const std::string& name) {
  return read_file(source_path("tests/data/upstream/" + name));
}

}  // namespace kp::test
