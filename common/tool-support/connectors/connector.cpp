#include "tool-support/connectors/connector.hpp"

#include <atomic>
#include <cstdlib>
#include <string>

#include "base/process_state.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"

namespace kp {
namespace {

std::atomic<bool> exit_has_reached_vendor{false};

}  // namespace

void Connector::start(const Startup& startup) {
  print_banner(between_rules(greeting(first_title_, startup)));
  tell_start();
  // An older `atexit` handler may finalize Kokkos after the vendor's statics have been destroyed.
  // The vendor's library is loaded by now, so this handler runs just before their destructors.
  std::atexit([] { exit_has_reached_vendor = true; });
}

void Connector::finish() {
  if (vendor_is_alive()) tell_finish();
  print_banner(
      between_rules("KokkosP: Finalization of " + std::string(last_title_) + ". Complete.\n"));
}

bool Connector::vendor_is_alive() { return !exit_has_reached_vendor && !is_process_exiting(); }

}  // namespace kp
