// Where each callback from Kokkos enters the core. A tool exports `kokkosp_<name>` by way of
// KP_DEFINE_TOOL, and that only calls `EntryPoint::<name>`. Those that come in every time step are
// in frequent_entry_points.cpp.
#include "core/dispatching.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

template <class Work>
void tell_all(ToolDefinition& tool, Work work) noexcept {
  dispatch(tool, [&](Dispatcher& dispatcher, ThreadState& thread) {
    const Moment now = dispatcher.now(thread);
    dispatcher.chain().call_all([&](Tool& listener) { work(listener, now); });
  });
}

void take_section_event(ToolDefinition& tool, SectionEvent::Action action,
                        std::uint32_t id) noexcept {
  dispatch(tool, [&](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.sections().take(thread.index, action, id);
  });
}

void tell_dual_view(ToolDefinition& tool, bool is_sync, const char* label, const void* pointer,
                    bool on_device) noexcept {
  dispatch(tool, [&](Dispatcher& dispatcher, ThreadState& thread) {
    dispatcher.take({is_sync, on_device, text_or_empty(label), pointer, dispatcher.now(thread)});
  });
}

}  // namespace

Dispatcher* connect_to_dispatcher(ToolsState::Thread& thread, ToolDefinition& tool) {
  Dispatcher* dispatcher = tool.dispatcher.load(std::memory_order_acquire);
  if (dispatcher == nullptr) dispatcher = ToolsState::instance().activate(tool, std::nullopt);
  if (dispatcher == nullptr || !dispatcher->accepts(tool)) return nullptr;
  thread.state = &dispatcher->threads().this_thread();
  thread.dispatcher = dispatcher;
  thread.tool = &tool;
  return dispatcher;
}

void EntryPoint::init_library(int position, std::uint64_t version, std::uint32_t /*device_count*/,
                              void* /*devices*/) const noexcept {
  const CallbackScope scope;
  const Startup startup{position, version};
  contain_failure([&] {
    Dispatcher* dispatcher = ToolsState::instance().activate(tool_, startup);
    if (dispatcher == nullptr) return;
    if (dispatcher->has_entry(tool_)) return dispatcher->life_cycle().add_kokkos();
    if (!scope.is_nested())  // Else a foreign tool in the list is starting the one after it.
      warn(std::string("a second copy of Kokkos is not recorded: its tool list starts with ") +
           tool_.name + ", which is further down the first copy's. Give both the same list");
  });
  dispatch_in(scope, tool_, [&](Dispatcher& dispatcher, ThreadState&) {
    dispatcher.life_cycle().start(startup);
  });
}

// This must get through even to a busy thread, where a signal handler may have called it.
void EntryPoint::finalize_library() const noexcept {
  const CallbackScope scope;
  contain_failure([&] {
    Dispatcher* dispatcher = ToolsState::instance().activate(tool_, std::nullopt);
    if (dispatcher != nullptr && dispatcher->accepts(tool_))
      dispatcher->life_cycle().remove_kokkos();
  });
}

void EntryPoint::request_tool_settings(std::uint32_t /*count*/,
                                       abi::ToolSettings* settings) const noexcept {
  dispatch(tool_, [&](Dispatcher& dispatcher, ThreadState&) {
    dispatcher.fencer().take_over_from_kokkos(*settings);
  });
}

void EntryPoint::provide_tool_programming_interface(
    std::uint32_t count, abi::ToolProgrammingInterface actions) const noexcept {
  if (count == 0) return;
  dispatch(tool_, [&](Dispatcher& dispatcher, ThreadState&) {
    dispatcher.life_cycle().add_fence_function(actions.fence);
  });
}

void EntryPoint::parse_args(int count, char** words) const noexcept {
  tell_all(tool_, [&](Tool& listener, Moment) { listener.arguments(count, words); });
}

void EntryPoint::print_help(char* program) const noexcept {
  dispatch(tool_, [&](Dispatcher& dispatcher, ThreadState&) {
    dispatcher.life_cycle().print_help(program);
  });
}

void EntryPoint::declare_metadata(const char* key, const char* value) const noexcept {
  dispatch(tool_, [&](Dispatcher& dispatcher, ThreadState&) {
    dispatcher.declare_metadata(text_or_empty(key), text_or_empty(value));
  });
}

void EntryPoint::create_profile_section(const char* label, std::uint32_t* id) const noexcept {
  *id = UINT32_MAX;
  dispatch(tool_, [&](Dispatcher& dispatcher, ThreadState& thread) {
    *id = dispatcher.sections().create(thread.index, text_or_empty(label));
  });
}

void EntryPoint::start_profile_section(std::uint32_t id) const noexcept {
  take_section_event(tool_, SectionEvent::Action::start, id);
}

void EntryPoint::stop_profile_section(std::uint32_t id) const noexcept {
  take_section_event(tool_, SectionEvent::Action::stop, id);
}

void EntryPoint::destroy_profile_section(std::uint32_t id) const noexcept {
  take_section_event(tool_, SectionEvent::Action::destroy, id);
}

void EntryPoint::profile_event(const char* label) const noexcept {
  tell_all(tool_, [&](Tool& listener, Moment now) { listener.mark({text_or_empty(label), now}); });
}

void EntryPoint::dual_view_sync(const char* label, const void* pointer,
                                bool on_device) const noexcept {
  tell_dual_view(tool_, true, label, pointer, on_device);
}

void EntryPoint::dual_view_modify(const char* label, const void* pointer,
                                  bool on_device) const noexcept {
  tell_dual_view(tool_, false, label, pointer, on_device);
}

}  // namespace kp
