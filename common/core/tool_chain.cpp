#include "core/tool_chain.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "base/process_state.hpp"
#include "core/setup/build_id.hpp"
#include "core/setup/tool_list.hpp"
#include "kp/output.hpp"

namespace kp {
namespace {

void warn_listed_twice(const std::string& name) {
  warn(name + " is in the tool list twice; it runs once, in its first place");
}

}  // namespace

ToolChain::ToolChain(ToolDefinition& first, int position) {
  if (add_own(first, position)) {
    for (const std::string& entry : entries_after(first, position)) {
      if (Selector* selector = last_as_selector()) selector->next_entry = entry;
      if (!open(entry, ++position)) break;
    }
  }
  if (const Selector* selector = last_as_selector();
      selector != nullptr && !selector->ends_list()) {
    warn(tools_.back().name + " has no effect: no tool follows it in the list");
  }
  for (auto selector = selectors_.rbegin(); selector != selectors_.rend(); ++selector) {
    const LoadedTool& opener = **selector;
    if (Tool* closer = opener.selector->closer()) {
      LoadedTool& loaded = add(closer, opener.name, opener.position);
      loaded.selectors_before = opener.selectors_before;
      loaded.only_selects = true;
    }
  }
}

bool ToolChain::open(const std::string& entry, int position) {
  // Locally, so that two foreign tools with a global of the same name do not share it.
  void* library = dlopen(entry.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    warn("cannot load the tool " + entry + ": " + dlerror());
    return true;
  }
  ToolDefinition* definition = tool_in(library);
  return definition != nullptr ? add_own(*definition, position)
                               : add_foreign(library, entry, position);
}

bool ToolChain::add_own(ToolDefinition& definition, int position) {
  // By name, since two copies of one library would write the same files.
  if (!claim_once(std::string("tool ") + definition.name)) {
    warn_listed_twice(definition.name);
    return true;
  }
  Tool* tool = nullptr;
  try {
    if (is_tool_of_first_release(definition)) throw std::runtime_error(other_build_cause);
    tool = definition.create();
  } catch (...) {
    report_failure(std::string(definition.name) + " cannot start");
    return true;
  }
  LoadedTool& loaded = add(tool, definition.name, position);
  loaded.definition = &definition;
  loaded.reporter = dynamic_cast<Reporter*>(tool);
  loaded.device_timed = dynamic_cast<DeviceTimed*>(tool);
  loaded.is_fast_listener = dynamic_cast<FastListener*>(tool) != nullptr;
  loaded.selector = dynamic_cast<Selector*>(tool);
  if (loaded.selector == nullptr) return true;
  selectors_.push_back(&loaded);
  loaded.only_selects = true;
  ++loaded.selectors_before;
  return !loaded.selector->ends_list();
}

bool ToolChain::add_foreign(void* library, const std::string& entry, int position) {
  auto tool = std::make_unique<ForeignTool>(library);
  if (!tool->has_callbacks()) {
    warn(entry + " is not a Kokkos tool: it exports no kokkosp_ callback");
    return true;
  }
  if (std::count(foreign_libraries_.begin(), foreign_libraries_.end(), library) > 0) {
    warn_listed_twice(entry);
    return true;
  }
  foreign_libraries_.push_back(library);
  LoadedTool& loaded = add(tool.get(), entry, position);
  loaded.foreign = tool.release();
  return !opens_next_entry(entry);
}

LoadedTool& ToolChain::add(Tool* tool, std::string name, int position) {
  LoadedTool& loaded = tools_.emplace_back();
  loaded.tool = tool;
  loaded.name = std::move(name);
  loaded.position = position;
  loaded.selectors_before = static_cast<std::uint8_t>(selectors_.size());
  return loaded;
}

void ToolChain::resume() {
  for (LoadedTool& loaded : tools_) {
    if (loaded.reporter != nullptr || loaded.only_selects) continue;
    loaded.call([&](Tool& tool) {
      if (auto* resumable = dynamic_cast<Resumable*>(&tool)) return resumable->resume();
      loaded.tool = loaded.definition->create();  // A tool may count on one `finish` in its life.
    });
  }
}

std::vector<LoadedTool*> ToolChain::listeners(Topics topic, std::size_t selectors_passed) {
  std::vector<LoadedTool*> listeners;
  for (LoadedTool& loaded : tools_) {
    if (loaded.reporter == nullptr && loaded.selectors_before <= selectors_passed &&
        (loaded.tool->topics() & topic) != 0) {
      listeners.push_back(&loaded);
    }
  }
  return listeners;
}

bool ToolChain::wants_details() const {
  return std::any_of(tools_.begin(), tools_.end(), [](const LoadedTool& loaded) {
    return loaded.reporter != nullptr && loaded.reporter->wants_details();
  });
}

bool ToolChain::records(Topics topic, std::size_t selectors_passed) const {
  return std::any_of(tools_.begin(), tools_.end(), [&](const LoadedTool& loaded) {
    return loaded.reporter != nullptr && loaded.selectors_before <= selectors_passed &&
           (loaded.tool->topics() & topic) != 0;
  });
}

}  // namespace kp
