// Each command returns its exit status, or throws an exception whose message is for the user.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/comparison.hpp"

namespace kp::cli {

constexpr int gate_status = 1;
constexpr int error_status = 2;

struct RunOptions {
  std::vector<std::string> tools;
  std::string folder;
  bool merge = false;
  std::vector<std::string> command;
};

struct ReportOptions {
  std::vector<std::string> paths;
  bool tree = false;
  bool all = false;
  bool full_names = false;
  bool json = false;
  std::optional<std::string> match{};
  std::optional<std::string> html{};
};

struct DiffOptions {
  std::string before;
  std::string after;
  bool all = false;
  bool full_names = false;
  Gates gates;
};

struct ExportOptions {
  std::vector<std::string> paths;
  std::string format;
  std::string output;
};

int run_command(const RunOptions& options);
int report_command(const ReportOptions& options);
int diff_command(const DiffOptions& options);
int export_command(const ExportOptions& options);
int tools_command();

}  // namespace kp::cli
