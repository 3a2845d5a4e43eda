#pragma once

#include <atomic>
#include <cstdlib>
#include <string>

#include "base/process_state.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"

namespace kp {

/// The base of the tools that pass events to a vendor's library. Kokkos may be finalized during the
/// process's exit, after that library has been destroyed, so this class tracks whether it is alive.
class Connector : public Tool {
 public:
  void start(const Startup& startup) final {
    print_banner(between_rules(greeting(first_title_, startup)));
    tell_start();
    // An older `atexit` handler may finalize Kokkos after the vendor's statics have been destroyed.
    // The vendor's library is loaded by now, so this handler runs just before their destructors.
    std::atexit([] { exit_has_reached_vendor = true; });
  }

  void finish() final {
    if (vendor_is_alive()) tell_finish();
    print_banner(
        between_rules("KokkosP: Finalization of " + std::string(last_title_) + ". Complete.\n"));
  }

 protected:
  /// The tool's names in its first and its last banner. Both must be string literals.
  Connector(std::string_view first_title, std::string_view last_title)
      : first_title_(first_title), last_title_(last_title) {}

  /// False once the process is so far into its exit that the library may have been destroyed.
  static bool vendor_is_alive() { return !exit_has_reached_vendor && !is_process_exiting(); }

  virtual void tell_start() {}
  /// Called only while the vendor's library is alive.
  virtual void tell_finish() {}

 private:
  inline static std::atomic<bool> exit_has_reached_vendor{false};
  std::string_view first_title_;
  std::string_view last_title_;
};

}  // namespace kp
