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

/// The Kokkos in a file. Of several, the last in this list decides which variable to set.
enum class Runtime { none, recent, old };

/// The `texts` that the file holds. Debugging information can be gigabytes, and comes after the
/// constants, so only the start of a large file is searched.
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

/// An application on an old Kokkos may name the new variable itself, so a recent Kokkos is known by
/// that variable and its command-line flag together.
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

/// The compiled program that a shell would start for `argument`, or an empty path.
std::filesystem::path program_named(const std::string& argument) {
  // Launchers also look in the working directory.
  const std::string folders = contains(argument, "/") ? "." : variable("PATH") + ":.";
  for (const std::filesystem::path folder : split(folders, ':')) {
    std::filesystem::path path = folder / argument;
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error) || access(path.c_str(), X_OK) != 0) continue;
    const std::string start = first_bytes(path, 4);
    const bool is_elf_or_mach_o = start == "\177ELF" || start == "\xCF\xFA\xED\xFE";
    return is_elf_or_mach_o ? path : "";
  }
  return {};
}

/// Whether an argument is a program with Kokkos 3.7 or later, built in or as a shared library, and
/// no argument has an older Kokkos. A script shows neither.
bool reads_new_variable(const std::vector<std::string>& command) {
  Runtime runtime = Runtime::none;
  for (const std::string& argument : std::set(command.begin(), command.end())) {
    const std::filesystem::path program = program_named(argument);
    if (program.empty()) continue;
    const Runtime built_in = runtime_in(program);
    runtime =
        std::max(runtime, built_in != Runtime::none ? built_in : runtime_in_libraries(program));
  }
  return runtime == Runtime::recent;
}

/// Whether an argument, or a script that it names, has the text `<variable>=`.
bool assigns(const std::vector<std::string>& command, const std::string& variable) {
  const std::string assignment = variable + '=';
  return std::any_of(command.begin(), command.end(), [&](const std::string& argument) {
    std::error_code error;
    const bool is_script = std::filesystem::is_regular_file(argument, error) &&
                           (ends_with(argument, ".sh") || first_bytes(argument, 2) == "#!");
    return contains(argument, assignment) ||
           (is_script && !texts_in(argument, {assignment}).empty());
  });
}

}  // namespace

std::string variable_to_set(const std::vector<std::string>& command) {
  if (assigns(command, new_variable)) return new_variable;
  if (assigns(command, old_variable)) return old_variable;
  return reads_new_variable(command) ? new_variable : "both";
}

bool is_kp_tool(const std::filesystem::path& library) {
  return !texts_in(library, {"libkp_core"}).empty();
}

}  // namespace kp::cli
