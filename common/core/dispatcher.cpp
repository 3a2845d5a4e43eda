#include "core/dispatcher.hpp"

#include "base/output_files.hpp"
#include "base/system/in_handler.hpp"
#include "base/system/system.hpp"
#include "kokkos/back_ends.hpp"
#include "kokkos/metadata.hpp"

namespace kp {

Dispatcher::Dispatcher(ToolDefinition& entry, const std::optional<Startup>& startup)
    : entry_(entry),
      chain_(entry, startup ? startup->position : 0),
      spans_(started_chain(startup), recorder_, threads_, fencer_, sources_, accountant_) {
  accountant_.start(threads_.this_thread(), spans_.clock(), devices_, backlog_);
  energy_.start(spans_.clock());
}

/// The span dispatcher needs to know which fences each tool wants, and a foreign tool says so only
/// as it starts. So foreign tools start here even if Kokkos has not called init.
ToolChain& Dispatcher::started_chain(const std::optional<Startup>& startup) {
  recorder_.detailed = chain_.wants_details();
  prepare_before_clock_starts();
  if (startup) {
    life_cycle_.start(*startup);
    return chain_;
  }
  for (LoadedTool& loaded : chain_.tools()) {
    if (loaded.foreign == nullptr) continue;
    loaded.call([&](Tool& tool) { tool.start({loaded.position, assumed_interface_version}); });
  }
  return chain_;
}

/// Each of these is slow the first time, by page faults or system calls. That time is not the
/// application's, and in a short run it would push small kernels under a report's threshold.
void Dispatcher::prepare_before_clock_starts() {
  threads_.this_thread();
  if (!is_passive_) reserve_heap_for_guarded_call();
  process_peak_kb();
  is_in_signal_handler();
}

void Dispatcher::publish() {
  output_folder();
  saver_.start();
  for (const LoadedTool& loaded : chain_.tools()) {
    if (loaded.definition != nullptr) loaded.definition->dispatcher = this;
  }
  entry_.dispatcher = this;  // It is not in the chain if it could not start.
}

void Dispatcher::declare_metadata(std::string_view key, std::string_view value) {
  if (key == default_device_key)
    devices_.notice(any_device_of(back_end_named(back_end_name(value))));
  if (recorder_.detailed) recorder_.annotations.add_metadata(key, value);
  chain_.call_all([&](Tool& tool) { tool.metadata(key, value); });
}

void Dispatcher::take(const DualViewEvent& event) {
  if (recorder_.detailed) recorder_.annotations.add(event);
  chain_.call_all([&](Tool& tool) { tool.dual_view(event); });
}

}  // namespace kp
