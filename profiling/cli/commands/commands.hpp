// Each command returns its exit status, or throws an exception whose message is for the user.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/select.hpp"
#include "cli/reports/reports.hpp"

namespace kp::cli {

constexpr int gate_status = 1;
constexpr int error_status = 2;

struct RunOptions {
  std::vector<std::string> tools;
  std::string folder;
  bool merge = false;
  bool counters = false;
  bool light = false;
  std::optional<std::string> stall_seconds;
  std::optional<int> repeats;
  std::vector<std::string> tags;
  std::vector<IgnoredFindings> ignored;
  std::vector<std::string> command;
};

struct ReportOptions {
  std::vector<std::string> paths;
  ReportView view{};  ///< `report_command` makes its `match` from the text below.
  bool full_names = false;
  bool json = false;
  std::optional<std::string> match{};
  std::optional<std::string> html{};
  Selection selection{};
  std::vector<IgnoredFindings> ignored{};
};

struct DiffOptions {
  std::string before;
  std::string after;
  bool all = false;
  bool full_names = false;
  bool json = false;
  bool markdown = false;
  Gates gates;
  Selection selection;
};

struct ScaleOptions {
  std::vector<std::string> runs;
  ScalingQuestion question;
  bool all = false;
  bool full_names = false;
  bool json = false;
  bool csv = false;
  std::optional<std::string> html;
  Selection selection;
};

constexpr const char* export_format_names = "folded, speedscope, pprof, hatchet or csv";

struct ExportOptions {
  std::vector<std::string> paths;
  std::string format;
  std::string output;
  Selection selection;
};

int run_command(const RunOptions& options);
int report_command(ReportOptions options);
int diff_command(const DiffOptions& options);
int scale_command(const ScaleOptions& options);
int export_command(const ExportOptions& options);
int resolve_command(const std::vector<std::string>& paths);
int tools_command();

/// The absolute path for a tool's name, in any usual spelling, or for a library's path. Throws if
/// there is none.
std::filesystem::path library_of_tool(const std::string& tool);

/// Each process counts as one rank, however many of `paths` lead to it.
Summary read_summary(const std::vector<std::string>& paths, const Selection& selection = {});

/// `path` is a folder of repeats, or else one run.
Repeats read_repeats(const std::string& path, const Selection& selection);

/// Prints the terminal's report of `summary`, which was read from `options.paths`.
void show_report(const Summary& summary, const ReportOptions& options);

}  // namespace kp::cli
