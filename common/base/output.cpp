#include "kp/output.hpp"

#include <atomic>
#include <climits>
#include <cstdio>
#include <exception>
#include <iostream>

#ifdef __GLIBCXX__
#include <ext/stdio_sync_filebuf.h>
#endif

#include "base/failure.hpp"
#include "base/no_cancellation.hpp"
#include "base/process_state.hpp"
#include "base/settings.hpp"
#include "base/system/file_io.hpp"
#include "base/text/escape.hpp"

namespace kp {
namespace {

/// Ranks share a pipe, which keeps only `PIPE_BUF` bytes together. This is the longest such prefix
/// of `text` that ends before a line that is not indented.
std::string_view first_piece(std::string_view text) {
  if (text.size() <= PIPE_BUF) return text;
  const char* const bytes = text.data();
  std::size_t whole_lines = 0;
  for (std::size_t end = PIPE_BUF; end > 0; --end) {
    if (bytes[end - 1] != '\n') continue;
    if (bytes[end] != ' ') return text.substr(0, end);
    if (whole_lines == 0) whole_lines = end;
  }
  return text.substr(0, whole_lines > 0 ? whole_lines : PIPE_BUF);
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

std::string current_cause() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "unknown exception";
  }
}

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
  // The application's stream buffer may be destroyed at exit, or half changed in a signal handler.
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

[[gnu::noinline]] void report_failure(std::string_view context) noexcept {
  try {
    warn(std::string(context) + ": " + current_cause());
  } catch (...) {
    static std::atomic<bool> said{false};
    if (!said.exchange(true)) write_all(stderr, "kp: out of memory\n");
  }
}

}  // namespace kp
