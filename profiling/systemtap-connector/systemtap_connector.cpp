#include <sys/sdt.h>

#include "tool-support/builtin_tool.hpp"

// The probe macros trip this warning, even from a system header.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wgnu-zero-variadic-macro-arguments"
#endif

namespace kp {
namespace {

// NOLINTBEGIN(bugprone-branch-clone): probes differ in assembler text, which the check ignores

/// Has a USDT probe for each callback, with that callback's name and arguments. A probe is a no-op
/// instruction and calls no library, so it is safe at any time.
///
/// An id that is passed by pointer is volatile: the compiler cannot see that a tracer reads it.
class SystemtapConnector : public Tool {
 public:
  Topics topics() const override { return topic::spans | topic::memory; }
  Topics fenced() const override { return topic::kernels | topic::regions; }

  void start(const Startup& startup) override {
    const std::uint32_t device_count = 0;
    const void* devices = nullptr;
    STAP_PROBE4(kokkos, init_library, startup.position, startup.interface_version, device_count,
                devices);
  }

  void begin(const Span& span) override {
    const char* label = span.label.data();
    const Copy* copy = span.copy;
    const volatile std::uint64_t id = span.id;
    switch (span.kind) {
      case Kind::parallel_for:
        STAP_PROBE3(kokkos, begin_parallel_for, label, span.device, &id);
        break;
      case Kind::parallel_reduce:
        STAP_PROBE3(kokkos, begin_parallel_reduce, label, span.device, &id);
        break;
      case Kind::parallel_scan:
        STAP_PROBE3(kokkos, begin_parallel_scan, label, span.device, &id);
        break;
      case Kind::single:
        STAP_PROBE3(kokkos, begin_single, label, span.device, &id);
        break;
      case Kind::fence:
        STAP_PROBE3(kokkos, begin_fence, label, span.device, &id);
        break;
      case Kind::region:
        STAP_PROBE1(kokkos, push_profile_region, label);
        break;
      case Kind::copy:
        STAP_PROBE7(kokkos, begin_deep_copy, copy->to.space.data(), copy->to.label.data(),
                    copy->to.pointer, copy->from.space.data(), copy->from.label.data(),
                    copy->from.pointer, copy->bytes);
        break;
      default:
        break;
    }
  }

  void end(const Span& span) override {
    switch (span.kind) {
      case Kind::parallel_for:
        STAP_PROBE1(kokkos, end_parallel_for, span.id);
        break;
      case Kind::parallel_reduce:
        STAP_PROBE1(kokkos, end_parallel_reduce, span.id);
        break;
      case Kind::parallel_scan:
        STAP_PROBE1(kokkos, end_parallel_scan, span.id);
        break;
      case Kind::single:
        STAP_PROBE1(kokkos, end_single, span.id);
        break;
      case Kind::fence:
        STAP_PROBE1(kokkos, end_fence, span.id);
        break;
      case Kind::region:
        STAP_PROBE(kokkos, pop_profile_region);
        break;
      case Kind::copy:
        STAP_PROBE(kokkos, end_deep_copy);
        break;
      default:
        break;
    }
  }

  void memory(const MemoryEvent& event) override {
    const char* space = event.space.data();
    const char* label = event.label.data();
    if (event.is_free) {
      STAP_PROBE4(kokkos, deallocate_data, space, label, event.pointer, event.bytes);
    } else {
      STAP_PROBE4(kokkos, allocate_data, space, label, event.pointer, event.bytes);
    }
  }

  void section(const SectionEvent& event) override {
    const volatile std::uint32_t id = event.id;
    switch (event.action) {
      case SectionEvent::Action::create:
        STAP_PROBE2(kokkos, create_profile_section, event.label.data(), &id);
        break;
      case SectionEvent::Action::start:
        STAP_PROBE1(kokkos, start_profile_section, event.id);
        break;
      case SectionEvent::Action::stop:
        STAP_PROBE1(kokkos, stop_profile_section, event.id);
        break;
      case SectionEvent::Action::destroy:
        STAP_PROBE1(kokkos, destroy_profile_section, event.id);
        break;
    }
  }

  void mark(const Mark& mark) override { STAP_PROBE1(kokkos, profile_event, mark.label.data()); }

  void finish() override { STAP_PROBE(kokkos, finalize_library); }
};

// NOLINTEND(bugprone-branch-clone)

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::SystemtapConnector, "systemtap-connector",
                       "Offers each event as a USDT probe, for SystemTap, bpftrace, perf and gdb.");
