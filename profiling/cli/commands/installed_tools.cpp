// Finds the installed tools, for `kp run --tool` and `kp tools`.
#include <dlfcn.h>

#include <algorithm>
#include <map>

#include "base/rank.hpp"
#include "base/setting_table.hpp"
#include "base/text/strings.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "core/setup/tool_list.hpp"
#include "kp/define_tool.hpp"

namespace kp::cli {
namespace {

namespace fs = std::filesystem;

/// `kernel-timer` for `libkp_kernel_timer.so`, `kp_kernel_timer` and the like.
std::string plain_tool_name(std::string_view spelling) {
  for (const std::string_view prefix : {"libkp_", "kp_"}) {
    if (starts_with(spelling, prefix)) spelling.remove_prefix(prefix.size());
  }
  std::string name(spelling);
  if (ends_with(name, KP_LIBRARY_SUFFIX)) name.erase(name.rfind('.'));
  std::replace(name.begin(), name.end(), '_', '-');
  return name;
}

/// The folder of the tools that belong to this program, wherever it was moved or linked from.
fs::path tools_folder() {
  std::error_code error;
  const fs::path program = fs::canonical("/proc/self/exe", error);
  const fs::path folder = program.parent_path() / KP_LIBRARIES_FROM_PROGRAMS;
  if (!error && fs::exists(folder / "libkp_profile" KP_LIBRARY_SUFFIX, error)) {
    return fs::canonical(folder);
  }
  // With no /proc, or for a program that was copied alone: where the loader found the core.
  Dl_info core{};
  if (dladdr(reinterpret_cast<void*>(&launcher_rank), &core) == 0) {
    throw std::runtime_error("cannot find the folder of the tools");
  }
  return fs::canonical(core.dli_fname).parent_path();
}

/// The libraries, by a name such as `kernel-timer`.
std::map<std::string, fs::path> installed_tools() {
  std::map<std::string, fs::path> tools;
  for (const fs::path& path : fs::directory_iterator(tools_folder())) {
    const std::string file = path.filename();
    const bool is_second_name = fs::is_symlink(path) && !fs::read_symlink(path).has_parent_path();
    if (starts_with(file, "libkp_") && ends_with(file, KP_LIBRARY_SUFFIX) && !is_second_name) {
      tools[plain_tool_name(file)] = path;
    }
  }
  tools.erase("core");
  return tools;
}

/// The tool in `library`, which is not started. Or else null, and a sentence that says why.
std::pair<const ToolDefinition*, std::string> open_tool(const fs::path& library) {
  void* opened = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (opened == nullptr) return {nullptr, std::string("It cannot be loaded: ") + dlerror()};
  const ToolDefinition* tool = tool_in(opened);
  return {tool, tool == nullptr ? "It is not one of kp's." : ""};
}

void add_settings(TextPage& page, std::string_view tool) {
  for (const Setting& entry : setting::all) {
    if (entry.tool != tool) continue;
    const std::string value = variable(entry.variable);
    page.paragraph("    ", entry.variable + (value.empty() ? "" : " (now " + value + ')'),
                   Ink::cyan);
    page.paragraph("      ", std::string(entry.meaning) +
                                 ". Default: " + std::string(entry.default_text) + '.');
  }
}

}  // namespace

fs::path library_of_tool(const std::string& tool) {
  const bool is_file = fs::is_regular_file(tool);
  if (is_file && (contains(tool, "/") || contains(tool, KP_LIBRARY_SUFFIX))) {
    return fs::absolute(tool);
  }
  if (contains(tool, "/")) throw std::runtime_error("--tool: there is no library " + tool);
  const auto tools = installed_tools();
  const auto found = tools.find(plain_tool_name(tool));
  if (found != tools.end()) return found->second;
  for (const auto& [name, library] : tools) {  // A few are named unlike their files.
    const ToolDefinition* definition = open_tool(library).first;
    if (definition != nullptr && definition->name == plain_tool_name(tool)) return library;
  }
  throw std::runtime_error("there is no tool \"" + tool + "\" in " + tools_folder().string() +
                           " (kp tools lists them)");
}

int tools_command() {
  TextPage page(stdout_style());
  page.paragraph("", "The tools in " + tools_folder().string() + ", for kp run --tool NAME:");
  page.gap();
  for (const auto& [name, path] : installed_tools()) {
    if (fs::is_symlink(path)) continue;  // An older name.
    const auto [tool, failure] = open_tool(path);
    const bool has_two_names = tool != nullptr && tool->name != name;
    page.paragraph("", has_two_names ? name + " (or " + tool->name + ')' : name, Ink::bold);
    if (tool == nullptr) {
      page.paragraph("  ", failure);
      continue;
    }
    std::string_view lead = "  ";
    for (const std::string_view line : split(tool->summary, '\n')) {
      const bool is_argument = starts_with(trimmed(line), "--");
      page.paragraph(is_argument ? "    " : lead, trimmed(line),
                     is_argument ? Ink::cyan : Ink::plain);
      if (is_argument) lead = "      ";
    }
    add_settings(page, tool->name);
  }
  page.gap();
  page.paragraph("", "For all tools", Ink::bold);
  add_settings(page, "");
  show(page.text());
  return 0;
}

}  // namespace kp::cli
