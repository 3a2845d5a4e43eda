#include "tool-support/connectors/domain_connector.hpp"

#include "record/limits.hpp"

namespace kp {
namespace {

std::string domain_prefix(Kind kind) {
  if (kind == Kind::parallel_for) return "ParallelFor.";
  if (kind == Kind::parallel_reduce) return "ParallelReduce.";
  return kind == Kind::parallel_scan ? "ParallelScan." : "Single.";
}

}  // namespace

template <class Predicate>
void DomainConnector::end_launches(Predicate is_over) {
  for (auto next = launches_.end(); next != launches_.begin();) {
    const Launch launch = *--next;
    if (!is_over(launch)) continue;
    next = launches_.erase(next);
    --launch.domain->running;
    leave(*launch.domain, launch.range);
    if (launches_.empty()) return unfocus();
  }
}

void DomainConnector::begin(const Span& span) {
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

void DomainConnector::end(const Span& span) {
  const bool is_region = span.kind == Kind::region;
  if ((is_region && span.ending == Ending::in_order) || !vendor_is_alive()) return;
  const std::lock_guard lock(mutex_);
  end_launches([&](const Launch& launch) {
    if (!is_region) return launch.id == span.id;
    return launch.begin.thread == span.begin.thread && launch.begin.ns >= span.begin.ns;
  });
}

DomainConnector::Domain& DomainConnector::domain_of(const Span& kernel) {
  const auto [entry, is_new] = domains_.try_emplace({kernel.kind, kernel.label_id});
  if (is_new) {
    const bool is_folded = kernel.label_id == Span::no_label_id;
    entry->second.handle = create_domain(
        domain_prefix(kernel.kind).append(is_folded ? limits::folded_label : kernel.label).c_str());
  }
  return entry->second;
}

}  // namespace kp
