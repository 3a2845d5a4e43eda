#include <papi.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "base/text/escape.hpp"
#include "base/vendor_library.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/connectors/connector.hpp"
#include "tool-support/connectors/range_stacks.hpp"

namespace kp {
namespace {

/// PAPI writes a region's name into its JSON without escaping it.
std::string papi_text(std::string_view label) {
  const std::string quoted = json_string(label);
  return quoted.substr(1, quoted.size() - 2);
}

std::string papi_region_name(const Span& span) {
  if (span.kind == Kind::copy) return "kokkosp_deep_copy";
  if (span.kind == Kind::region) return "kokkosp_profile_region:" + papi_text(span.label);
  if (span.kind == Kind::single) return "kokkosp_single:" + papi_text(span.label);
  return "kokkosp_parallel_" + std::string(kind_name(span.kind)) + ':' + papi_text(span.label);
}

/// Makes regions of PAPI's high-level interface. PAPI discards the whole run's counts if one region
/// ends out of turn, nests too deep, or is still open when PAPI writes them from `atexit`.
class PapiConnector : public Connector, private RangeStacks::Vendor {
 public:
  PapiConnector() : Connector("PAPI Connector", "PAPI Connector") {}

  Topics topics() const override { return topic::kernels | topic::regions | topic::copies; }
  Topics fenced() const override { return topic::kernels | topic::regions; }

  void begin(const Span& span) override { open(RangeStacks::Key(span), papi_region_name(span)); }
  void end(const Span& span) override { stacks_.close(RangeStacks::Key(span)); }

  void section(const SectionEvent& event) override {
    const RangeStacks::Key key(event);
    if (event.action == SectionEvent::Action::start) {
      open(key, papi_text(event.label) + ':' + std::to_string(event.id));
    } else if (event.action == SectionEvent::Action::stop) {
      stacks_.close(key);
    }
  }

  void mark(const Mark& /*mark*/) override {
    if (const auto region = stacks_.innermost()) call(read_, region->c_str());
  }

 private:
  using RegionCall = decltype(PAPI_hl_region_begin);

  static constexpr std::size_t max_depth = 10;  // The size of an array in PAPI.

  void open(RangeStacks::Key key, std::string name) {
    if (stacks_.open(key, std::move(name)) || !is_counting_) return;
    warn("papi-connector left out what was nested too deep: PAPI takes " +
         std::to_string(max_depth) + " levels, and the last is kept for kernels and copies");
  }

  void push(const char* name) override {
    if (!call(begin_, name)) return;
    ++open_regions_;
    // Open regions must end before PAPI's `atexit` handler writes. PAPI has registered it by now,
    // so this handler runs first.
    static PapiConnector* const connector = this;
    [[maybe_unused]] static const int registered = std::atexit([] { connector->before_output(); });
  }

  void pop(const char* name) override {
    if (call(end_, name)) --open_regions_;
  }

  bool call(RegionCall* function, const char* name) {
    if (!is_counting_ || !vendor_is_alive()) return false;
    const int status = function(name);
    if (status != PAPI_OK && is_counting_.exchange(false)) {
      const char* cause = error_text_(status);
      warn(std::string("papi-connector has stopped, as PAPI cannot count (") +
           (cause != nullptr ? cause : "unknown error") +
           "): set PAPI_EVENTS to events that this machine has, or PAPI_HL_VERBOSE=1 for details");
    }
    return status == PAPI_OK;
  }

  void before_output() noexcept {
    if (getpid() != process_) return;  // A forked child may have a copy of a held lock.
    try {
      stacks_.close_all();
      if (is_counting_.exchange(false) && open_regions_ > 0) {
        warn("PAPI writes no output, since another thread is still inside a region or kernel");
      }
    } catch (const std::exception&) {
      is_counting_ = false;
    }
  }

  const VendorLibrary papi_{
      "PAPI",
      setting::papi_library,
      {VendorLibrary::in_process, KP_PAPI_LIBRARY, "libpapi.so", "libpapi.so.7.2", "libpapi.so.7.1",
       "libpapi.so.7.0", "libpapi.so.6.0"},
      {"PAPI_hl_region_begin"}};
  RegionCall* begin_ = papi_.function<RegionCall>("PAPI_hl_region_begin");
  RegionCall* end_ = papi_.function<RegionCall>("PAPI_hl_region_end");
  RegionCall* read_ = papi_.function<RegionCall>("PAPI_hl_read");
  decltype(PAPI_strerror)* error_text_ = papi_.function<decltype(PAPI_strerror)>("PAPI_strerror");
  const pid_t process_ = getpid();
  std::atomic<bool> is_counting_{true};
  std::atomic<long> open_regions_{0};
  RangeStacks stacks_{*this, {max_depth, /*pops_at_thread_exit=*/true}};
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(kp::PapiConnector, "papi-connector",
                       "Reads PAPI's counters for each kernel, region, section and copy.");
