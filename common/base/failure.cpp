#include "base/failure.hpp"

#include <atomic>
#include <exception>
#include <string>

#include "base/system/file_io.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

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

}  // namespace

[[gnu::noinline]] void report_failure(std::string_view context) noexcept {
  try {
    warn(std::string(context) + ": " + current_cause());
  } catch (...) {
    static std::atomic<bool> said{false};
    if (!said.exchange(true)) write_all(stderr, "kp: out of memory\n");
  }
}

}  // namespace kp
