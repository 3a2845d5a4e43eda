#include "base/setting_table.hpp"
#include "base/text/strings.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/console.hpp"
#include "cli/commands/installed_tools.hpp"

namespace kp::cli {
namespace {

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

int tools_command() {
  TextPage page(stdout_style());
  page.paragraph("", "The tools in " + tools_folder().string() + ", for kp run --tool NAME:");
  page.gap();
  for (const auto& [name, path] : installed_tools()) {
    if (std::filesystem::is_symlink(path)) continue;  // An older name.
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
