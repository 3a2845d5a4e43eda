#include "kp/output.hpp"

#include <unistd.h>

#include <climits>
#include <cstdio>

#include "core/saving/watcher.hpp"
#include "core/setup/settings.hpp"
#include "core/system/file_io.hpp"
#include "core/system/system.hpp"
#include "core/tools_state.hpp"
#include "text/escape.hpp"
#include "text/names.hpp"

namespace kp {
namespace {

/// The longest start of `text` that a pipe takes in one piece, and that ends where `print` may cut.
std::string_view first_piece(std::string_view text) {
  if (text.size() <= PIPE_BUF) return text;
  for (std::size_t end = PIPE_BUF; end > 0; --end) {
    if (text[end - 1] == '\n' && text[end] != ' ') return text.substr(0, end);
  }
  const std::size_t newline = text.rfind('\n', PIPE_BUF - 1);
  return text.substr(0, newline == std::string_view::npos ? PIPE_BUF : newline + 1);
}

}  // namespace

void print(std::string_view text) {
  // The watcher prints for a signal handler, which has flushed and may hold the stream's lock.
  if (!Watcher::is_this_thread()) std::fflush(stdout);
  while (!text.empty()) {
    const std::string_view piece = first_piece(text);
    if (const std::error_code error = write_all(fileno(stdout), piece)) {
      return warn_cannot_write("to stdout", error);
    }
    text.remove_prefix(piece.size());
  }
}

void print_banner(std::string_view text) {
  if (!read_switch(setting::quiet).value_or(false)) print(text);
}

void warn(std::string_view message) {
  const std::string line = "kp: " + printable(message) + '\n';
  if (ToolsState::instance().claim(line)) write_all(fileno(stderr), line);
}

std::string printable_label(std::string_view label) { return printable(display_name(label)); }

std::string process_name() { return host_name() + '-' + std::to_string(getpid()); }

std::optional<std::string> write_file(std::string_view name, std::string_view contents) {
  OutputFile draft(std::string(name) + '.' + process_name() + ".tmp");
  draft.write(contents);
  draft.close();

  const std::filesystem::path path = draft.path().parent_path() / name;
  std::error_code error = draft.error();
  if (!error) std::filesystem::rename(draft.path(), path, error);
  if (!error) return path.string();
  warn_cannot_write(path, error);
  std::filesystem::remove(draft.path(), error);
  return std::nullopt;
}

}  // namespace kp
