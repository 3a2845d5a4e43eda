#include "core/foreign_tool.hpp"

#include <dlfcn.h>

#include <utility>

#include "base/failure.hpp"
#include "base/process_state.hpp"
#include "core/dispatcher.hpp"
#include "core/tools_state.hpp"

namespace kp {
namespace {

/// Without `Kokkos::finalize`, a tool loaded by Kokkos would hear nothing more either.
template <class Callback, class... Arguments>
void call_if_present(Callback callback, Arguments... arguments) {
  if (callback != nullptr && !is_process_exiting()) callback(arguments...);
}

abi::SpaceHandle space_handle(std::string_view name) {
  abi::SpaceHandle handle{};
  name.copy(handle.name.data(), handle.name.size() - 1);
  return handle;
}

/// Stands in for Kokkos's fence function, which arrives only after the tool has started.
void fence_on_request(std::uint32_t /*device*/) {
  const CallbackScope scope;  // The tool may ask from a thread of its own.
  if (scope.thread().must_not_fence) return;
  contain_failure([] {
    Fencer* fencer = nullptr;
    ToolsState::instance().for_each_dispatcher([&](Dispatcher& dispatcher) {
      if (fencer == nullptr && dispatcher.fencer().has_function()) fencer = &dispatcher.fencer();
    });
    if (fencer != nullptr) fencer->apply(FenceRule::always);
  });
}

}  // namespace

ForeignTool::ForeignTool(void* library) {
  const auto look_up = [&](auto& callback, const char* symbol) {
    callback = reinterpret_cast<std::decay_t<decltype(callback)>>(dlsym(library, symbol));
    has_callbacks_ = has_callbacks_ || callback != nullptr;
  };
#define KP_LOOK_UP(name, parameters, arguments) look_up(callbacks_.name, "kokkosp_" #name);
  KP_ABI_CALLBACKS(KP_LOOK_UP)
#undef KP_LOOK_UP
}

ForeignTool::SpanCallbacks ForeignTool::callbacks_for(Kind kind) const {
  switch (kind) {
    case Kind::parallel_reduce:
      return {callbacks_.begin_parallel_reduce, callbacks_.end_parallel_reduce};
    case Kind::parallel_scan:
      return {callbacks_.begin_parallel_scan, callbacks_.end_parallel_scan};
    case Kind::single:
      return {callbacks_.begin_single, callbacks_.end_single};
    case Kind::fence:
      return {callbacks_.begin_fence, callbacks_.end_fence};
    default:
      return {callbacks_.begin_parallel_for, callbacks_.end_parallel_for};
  }
}

Topics ForeignTool::topics() const {
  Topics topics = topic::none;
  const auto add = [&](Topics topic, auto first, auto second) {
    if (first != nullptr || second != nullptr) topics |= topic;
  };
  for (const Kind kind : {Kind::parallel_for, Kind::parallel_reduce, Kind::parallel_scan,
                          Kind::single, Kind::fence}) {
    add(topic_of(kind), callbacks_for(kind).begin, callbacks_for(kind).end);
  }
  add(topic::regions, callbacks_.push_profile_region, callbacks_.pop_profile_region);
  add(topic::copies, callbacks_.begin_deep_copy, callbacks_.end_deep_copy);
  add(topic::memory, callbacks_.allocate_data, callbacks_.deallocate_data);
  return topics;
}

Topics ForeignTool::fenced() const {
  return wants_fences_ ? topics() & (topic::kernels | topic::regions) : topic::none;
}

void ForeignTool::start(const Startup& startup) {
  if (std::exchange(started_, true)) return;
  call_if_present(callbacks_.init_library, startup.position, startup.interface_version, 0U,
                  nullptr);
  abi::ToolSettings settings{true, {}};
  call_if_present(callbacks_.request_tool_settings, 1U, &settings);
  wants_fences_ = settings.requires_global_fencing;
  call_if_present(callbacks_.provide_tool_programming_interface, 1U,
                  abi::ToolProgrammingInterface{fence_on_request, {}});
}

void ForeignTool::print_help(char* program) const {
  call_if_present(callbacks_.print_help, program);
}

void ForeignTool::arguments(int count, char** argv) {
  call_if_present(callbacks_.parse_args, count, argv);
}

void ForeignTool::metadata(std::string_view key, std::string_view value) {
  call_if_present(callbacks_.declare_metadata, key.data(), value.data());
}

void ForeignTool::begin(const Span& span) {
  if (span.kind == Kind::region) {
    call_if_present(callbacks_.push_profile_region, span.label.data());
  } else if (const Copy* copy = span.copy) {
    call_if_present(callbacks_.begin_deep_copy, space_handle(copy->to.space), copy->to.label.data(),
                    copy->to.pointer, space_handle(copy->from.space), copy->from.label.data(),
                    copy->from.pointer, copy->bytes);
  } else {
    std::uint64_t own_id = 0;
    call_if_present(callbacks_for(span.kind).begin, span.label.data(), span.device, &own_id);
    const std::lock_guard lock(own_ids_mutex_);
    own_ids_[span.id] = own_id;
  }
}

void ForeignTool::end(const Span& span) {
  if (span.kind == Kind::region) {
    call_if_present(callbacks_.pop_profile_region);
  } else if (span.kind == Kind::copy) {
    call_if_present(callbacks_.end_deep_copy);
  } else {
    std::unique_lock lock(own_ids_mutex_);
    const auto entry = own_ids_.extract(span.id);
    lock.unlock();
    // Many tools ignore the id, and would give a late end to whichever kernel came last.
    if (span.ending != Ending::unfinished)
      call_if_present(callbacks_for(span.kind).end, entry ? entry.mapped() : 0);
  }
}

void ForeignTool::memory(const MemoryEvent& event) {
  call_if_present(event.is_free ? callbacks_.deallocate_data : callbacks_.allocate_data,
                  space_handle(event.space), event.label.data(), event.pointer, event.bytes);
}

void ForeignTool::section(const SectionEvent& event) {
  std::uint32_t& own_id = own_section_ids_[event.id];
  switch (event.action) {
    case SectionEvent::Action::create:
      return call_if_present(callbacks_.create_profile_section, event.label.data(), &own_id);
    case SectionEvent::Action::start:
      return call_if_present(callbacks_.start_profile_section, own_id);
    case SectionEvent::Action::stop:
      return call_if_present(callbacks_.stop_profile_section, own_id);
    case SectionEvent::Action::destroy:
      call_if_present(callbacks_.destroy_profile_section, own_id);
      own_section_ids_.erase(event.id);
  }
}

void ForeignTool::mark(const Mark& mark) {
  call_if_present(callbacks_.profile_event, mark.label.data());
}

void ForeignTool::dual_view(const DualViewEvent& event) {
  call_if_present(event.is_sync ? callbacks_.dual_view_sync : callbacks_.dual_view_modify,
                  event.label.data(), event.pointer, event.on_device);
}

void ForeignTool::finish() { call_if_present(callbacks_.finalize_library); }

}  // namespace kp
