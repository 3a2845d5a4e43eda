#pragma once

#include <ittnotify.h>

#include "tool-support/connectors/domain_connector.hpp"

namespace kp {

/// Makes an ITT frame of each kernel. The frames of one domain must not overlap, so launches of one
/// kernel that run at once on several threads share a frame.
class FrameConnector : public DomainConnector {
 protected:
  FrameConnector() : DomainConnector("VTune Analyzer Connector", "VTune Connector") {}

 private:
  /// Returns null if no collector is attached.
  void* create_domain(const char* name) final { return __itt_domain_create(name); }

  std::uint64_t enter(const Domain& domain) final {
    if (const __itt_domain* handle = handle_if_idle(domain)) __itt_frame_begin_v3(handle, nullptr);
    return 0;
  }

  void leave(const Domain& domain, std::uint64_t /*range*/) final {
    if (const __itt_domain* handle = handle_if_idle(domain)) __itt_frame_end_v3(handle, nullptr);
  }

  static const __itt_domain* handle_if_idle(const Domain& domain) {
    return domain.running == 0 ? static_cast<const __itt_domain*>(domain.handle) : nullptr;
  }
};

}  // namespace kp
