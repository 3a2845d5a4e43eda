// What libittnotify loads from INTEL_LIBITTNOTIFY64, as it does VTune's collector.
#define INTEL_NO_MACRO_BODY
#include <ittnotify.h>

#include <cstring>
#include <vector>

#include "kp/api.hpp"
#include "stand_in.hpp"

namespace kp::stand_in {
namespace {

std::vector<std::string> event_names;

}  // namespace

extern "C" {

/// With this and no `__itt_api_init`, each function is looked up by its name.
KP_API const char* __itt_api_version() { return "stand-in"; }

KP_API __itt_domain* __itt_domain_create(const char* name) {
  note(std::string("domain ") + name);
  auto* domain = new __itt_domain{};
  domain->flags = 1;
  domain->nameA = strdup(name);
  return domain;
}

KP_API void __itt_frame_begin_v3(const __itt_domain* domain, __itt_id* /*id*/) {
  note(std::string("start ") + domain->nameA);
}

KP_API void __itt_frame_end_v3(const __itt_domain* domain, __itt_id* /*id*/) {
  note(std::string("stop ") + domain->nameA);
}

KP_API __itt_event __itt_event_create(const char* name, int namelen) {
  event_names.emplace_back(name, static_cast<std::size_t>(namelen));
  return static_cast<__itt_event>(event_names.size());
}

KP_API int __itt_event_start(__itt_event event) {
  mark(event_names.at(static_cast<std::size_t>(event) - 1).c_str());
  return 0;
}

KP_API void __itt_resume() { note("on"); }
KP_API void __itt_pause() { note("off"); }
KP_API void __itt_detach() { note("detach"); }

}  // extern "C"

}  // namespace kp::stand_in
