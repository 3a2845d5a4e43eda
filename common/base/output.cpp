#include "kp/output.hpp"

#include <climits>
#include <cstdio>
#include <iostream>

#ifdef __GLIBCXX__
#include <ext/stdio_sync_filebuf.h>
#endif

#include "base/cout_output.hpp"
#include "base/no_cancellation.hpp"
#include "base/process_state.hpp"
#include "base/settings.hpp"
#include "base/system/file_io.hpp"
#include "base/text/escape.hpp"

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

/// Whether `std::cout` hands each byte straight to `stdout`, as it does unless it was changed.
bool is_cout_plain() {
#ifdef __GLIBCXX__
  using PlainBuffer = __gnu_cxx::stdio_sync_filebuf<char>;
  return std::cout.good() && dynamic_cast<PlainBuffer*>(std::cout.rdbuf()) != nullptr;
#else
  return false;
#endif
}

}  // namespace

void print(std::string_view text) {
  // A signal handler may be waiting for this thread with the stream's lock held. It has flushed.
  if (!is_background_work()) flush_stdout();
  while (!text.empty()) {
    const std::string_view piece = first_piece(text);
    if (const std::error_code error = write_all(stdout, piece)) {
      return warn_cannot_write("to stdout", error);
    }
    text.remove_prefix(piece.size());
  }
}

void print_to_cout(std::string_view text) {
  // At exit, the application's buffer may have been destroyed. In a handler, it may be half
  // changed.
  if (is_process_exiting() || is_background_work() || !is_open_for_us(stdout) || is_cout_plain())
    return print(text);
  const NoCancellation no_cancellation;
  const NoWriteSignals no_signals;
  for (std::string_view piece; !text.empty(); text.remove_prefix(piece.size())) {
    piece = first_piece(text);
    std::cout.write(piece.data(), static_cast<std::streamsize>(piece.size())).flush();
  }
}

void print_banner(std::string_view text) {
  if (!read_switch(setting::quiet).value_or(false)) print(text);
}

void warn(std::string_view message) {
  const std::string line = "kp: " + printable(message) + '\n';
  if (claim_once(line)) write_all(stderr, line);
}

}  // namespace kp
