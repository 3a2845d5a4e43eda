#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/reentrant_mutex.hpp"
#include "record/limits.hpp"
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

  void begin(const Span& span) final {
    if (!is_kernel(span.kind) || !vendor_is_alive()) return;
    const std::lock_guard lock(mutex_);
    Domain& domain = domain_of(span);
    end_launches([&](const Launch& launch) {
      return launch.domain == &domain && launch.begin.thread == span.begin.thread;
    });
    if (launches_.empty()) focus();
    launches_.push_back({span.id, span.begin, &domain, enter(domain)});
    ++domain.running;
  }

  void end(const Span& span) final {
    const bool is_region = span.kind == Kind::region;
    if ((is_region && span.ending == Ending::in_order) || !vendor_is_alive()) return;
    const std::lock_guard lock(mutex_);
    end_launches([&](const Launch& launch) {
      if (!is_region) return launch.id == span.id;
      return launch.begin.thread == span.begin.thread && launch.begin.ns >= span.begin.ns;
    });
  }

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

  static std::string domain_prefix(Kind kind) {
    if (kind == Kind::parallel_for) return "ParallelFor.";
    if (kind == Kind::parallel_reduce) return "ParallelReduce.";
    return kind == Kind::parallel_scan ? "ParallelScan." : "Single.";
  }

  Domain& domain_of(const Span& kernel) {
    const auto [entry, is_new] = domains_.try_emplace({kernel.kind, kernel.label_id});
    if (!is_new) return entry->second;
    const bool is_folded = kernel.label_id == Span::no_label_id;
    const std::string_view label = is_folded ? limits::folded_label : kernel.label;
    entry->second.handle = create_domain(domain_prefix(kernel.kind).append(label).c_str());
    return entry->second;
  }

  template <class Predicate>
  void end_launches(Predicate is_over) {
    for (auto next = launches_.end(); next != launches_.begin();) {
      const Launch launch = *--next;
      if (!is_over(launch)) continue;
      next = launches_.erase(next);
      --launch.domain->running;
      leave(*launch.domain, launch.range);
      if (launches_.empty()) return unfocus();
    }
  }

  ReentrantMutex mutex_;
  std::map<std::pair<Kind, std::uint32_t>, Domain> domains_;  ///< By kind and label id.
  std::vector<Launch> launches_;
};

}  // namespace kp
