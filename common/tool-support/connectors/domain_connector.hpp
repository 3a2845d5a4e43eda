#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "tool-support/connectors/connector.hpp"

namespace kp {

/// Shows each kernel in a vendor's domain of its own, such as `ParallelFor.axpy`, and lets the
/// profiler run only during kernels. The calls to the derived class come one at a time.
///
/// A kernel that throws has no end, and would keep the profiler on for good. So a kernel also
/// counts as over when its region ends, or when its thread launches the same kernel again.
class DomainConnector : public Connector {
 public:
  Topics topics() const final { return topic::kernels | topic::regions; }
  Topics fenced() const final { return topic::kernels; }

  void begin(const Span& span) final;
  void end(const Span& span) final;

 protected:
  struct Domain {
    void* handle = nullptr;
    int running = 0;  ///< Its open launches, not counting the one that enters or leaves.
  };

  using Connector::Connector;

  virtual void* create_domain(const char* name) = 0;
  /// Returns the vendor's id of the range, which `leave` gets.
  virtual std::uint64_t enter(const Domain& domain) = 0;
  virtual void leave(const Domain& domain, std::uint64_t range) = 0;

  /// Called before a kernel enters while no other runs, and after the last kernel has left.
  virtual void focus() {}
  virtual void unfocus() {}

 private:
  struct Launch {
    std::uint64_t id;
    Moment begin;
    Domain* domain;
    std::uint64_t range;
  };

  Domain& domain_of(const Span& kernel);
  template <class Predicate>
  void end_launches(Predicate is_over);

  ReentrantMutex mutex_;
  std::map<std::pair<Kind, std::uint32_t>, Domain> domains_;  ///< By kind and label id.
  std::vector<Launch> launches_;
};

}  // namespace kp
