#include "cli/commands/reader_command.hpp"

#include <CLI/CLI.hpp>
#include <cerrno>
#include <iostream>

#include "base/text/escape.hpp"
#include "cli/input/input_files.hpp"
#include "formats/timer_json.hpp"
#include "formats/timer_text.hpp"

namespace kp {
namespace {

constexpr int bad_input_status = 1;
constexpr int usage_status = 255;  // As upstream's.

int run(ReaderOutput output, const std::string& program, int argc, char** argv) {
  const bool table = output == ReaderOutput::table;
  CLI::App command(
      std::string("Adds up the kernel timer's files, and prints ") + (table ? "a table." : "JSON."),
      program);
  std::vector<std::string> paths;
  std::string delimiter = " ";
  int fixed_width = 0;
  command.add_option("paths", paths,
                     ".dat files, the timer's JSON files, profiles, or folders of them");
  if (table) {
    command.option_defaults()->take_last();
    command.add_option("--delimiter", delimiter, "Its first character separates the numbers");
    command.add_option("--fixed-width", fixed_width, "If not 0, align the columns");
  }
  command.allow_extras();  // Upstream ignores unknown options, so scripts may pass some.

  try {
    command.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return command.exit(error) == 0 ? 0 : usage_status;
  }
  for (const std::string& option : command.remaining()) {
    if (option != "--") std::cerr << program << ": ignoring " << printable(option) << '\n';
  }
  if (paths.empty()) {
    std::cerr << command.help();
    return usage_status;
  }

  // Scripts expect the timer's own numbers where it left any.
  const auto [sum, has_gpu_estimates] =
      sum_of_input_files(find_input_files(paths, Prefer::timer_file));
  if (has_gpu_estimates)
    std::cerr << program << ": the GPU times are estimates; kp report gives their errors\n";
  const auto layout = fixed_width != 0 ? TimerLayout::reader_fixed_width : TimerLayout::reader;
  std::cout << (table ? to_timer_text(sum, layout, delimiter.empty() ? ' ' : delimiter.front())
                      : to_writer_json(sum));
  if (!std::cout.flush()) throw std::system_error(errno, std::generic_category(), "stdout");
  return 0;
}

}  // namespace

int run_reader(ReaderOutput output, int argc, char** argv) noexcept {
  const char* program = output == ReaderOutput::table ? "kp_reader" : "kp_json_writer";
  try {
    return run(output, program, argc, argv);
  } catch (const std::exception& error) {
    std::cerr << program << ": " << printable(error.what()) << '\n';
    return bad_input_status;
  }
}

}  // namespace kp
