#include "cli/commands/kokkos_probe.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <set>

#include "base/text/strings.hpp"
#include "cli/commands/console.hpp"

namespace kp::cli {
namespace {

/// In rising order of what decides.
enum class Runtime { none, recent, old };

/// Those of `texts` that the file holds. Constants come before the debugging information, which can
/// be gigabytes, so it gives up after a while.
std::set<std::string_view> texts_in(const std::filesystem::path& path,
                                    const std::vector<std::string_view>& texts) {
  constexpr std::size_t block_bytes = std::size_t{1} << 20U;
  constexpr std::size_t overlap = 64;
  constexpr int most_blocks = 512;
  std::set<std::string_view> found;
  std::ifstream file(path, std::ios::binary);
  std::string window(overlap + block_bytes, '\0');
  for (int block = 0; file && block < most_blocks && found.size() < texts.size(); ++block) {
    window.replace(0, overlap, window, block_bytes, overlap);
    file.read(&window[overlap], block_bytes);
    const std::string_view read(window.data(), overlap + static_cast<std::size_t>(file.gcount()));
    for (const std::string_view text : texts) {
      if (contains(read, text)) found.insert(text);
    }
  }
  return found;
}

/// An application may name the new variable itself, so the flag that came with it must be there
/// too.
Runtime runtime_in(const std::filesystem::path& path) {
  constexpr std::string_view in_every_release = "KOKKOS_NUM_THREADS";
  const std::vector<std::string_view> texts{in_every_release, "KOKKOS_TOOLS_LIBS",
                                            "kokkos-tools-libs"};
  const auto found = texts_in(path, texts);
  if (found.count(in_every_release) == 0) return Runtime::none;
  return found.size() == texts.size() ? Runtime::recent : Runtime::old;
}

Runtime runtime_in_libraries(const std::filesystem::path& program) {
  const std::string command = "ldd " + shell_word(program) + " </dev/null 2>/dev/null";
  FILE* lines = popen(command.c_str(), "r");
  if (lines == nullptr) return Runtime::none;
  Runtime runtime = Runtime::none;
  for (std::array<char, 8192> buffer{};
       std::fgets(buffer.data(), buffer.size(), lines) != nullptr;) {
    const std::string_view line = buffer.data();  // `name => /path (address)`
    const std::size_t path = line.find('/');
    if (path == std::string_view::npos || !contains(line, "kokkoscore")) continue;
    runtime = std::max(runtime, runtime_in(line.substr(path, line.rfind(" (") - path)));
  }
  pclose(lines);
  return runtime;
}

std::string first_bytes(const std::filesystem::path& path, std::size_t count) {
  std::string bytes(count, '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(count));
  return bytes;
}

/// The compiled program that a shell would start for `word`, or an empty path.
std::filesystem::path program_named(const std::string& word) {
  // Launchers also look in the working directory.
  const std::string folders = contains(word, "/") ? "." : variable("PATH") + ":.";
  for (const std::filesystem::path folder : split(folders, ':')) {
    std::filesystem::path path = folder / word;
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error) || access(path.c_str(), X_OK) != 0) continue;
    const std::string start = first_bytes(path, 4);
    const bool is_elf_or_mach_o = start == "\177ELF" || start == "\xCF\xFA\xED\xFE";
    return is_elf_or_mach_o ? path : "";
  }
  return {};
}

}  // namespace

bool reads_new_variable(const std::vector<std::string>& command) {
  Runtime runtime = Runtime::none;
  for (const std::string& word : std::set(command.begin(), command.end())) {
    const std::filesystem::path program = program_named(word);
    if (program.empty()) continue;
    const Runtime built_in = runtime_in(program);
    runtime =
        std::max(runtime, built_in != Runtime::none ? built_in : runtime_in_libraries(program));
  }
  return runtime == Runtime::recent;
}

bool assigns(const std::vector<std::string>& command, const std::string& variable) {
  const std::string assignment = variable + '=';
  return std::any_of(command.begin(), command.end(), [&](const std::string& word) {
    std::error_code error;
    const bool is_script = std::filesystem::is_regular_file(word, error) &&
                           (ends_with(word, ".sh") || first_bytes(word, 2) == "#!");
    return contains(word, assignment) || (is_script && !texts_in(word, {assignment}).empty());
  });
}

bool is_kp_tool(const std::filesystem::path& library) {
  return !texts_in(library, {"libkp_core"}).empty();
}

}  // namespace kp::cli
