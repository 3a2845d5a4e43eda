#pragma once

#include <cstdint>
#include <unordered_map>

#include "base/reentrant_mutex.hpp"
#include "tool-support/connectors/connector.hpp"
#include "tool-support/connectors/range_stacks.hpp"

namespace kp {

/// The base of the NVTX and ROCTx connectors, whose libraries have the same five calls. Kernels and
/// regions are pushed and popped; sections and fences are ranges with an id, which any thread may
/// stop.
class RangeConnector : public Connector, private RangeStacks::Vendor {
 public:
  Topics topics() const final { return topic::kernels | topic::regions | topic::fences; }

  void begin(const Span& span) final {
    if (!vendor_is_alive()) return;
    if (span.kind == Kind::fence) return start_in(fences_, span.id, span.label);
    stacks_.open(RangeStacks::Key(span), std::string(span.label));
  }

  void end(const Span& span) final {
    if (!vendor_is_alive()) return;
    if (span.kind == Kind::fence) return stop_in(fences_, span.id);
    stacks_.close(RangeStacks::Key(span));
  }

  void section(const SectionEvent& event) final {
    if (!vendor_is_alive()) return;
    if (event.action == SectionEvent::Action::start) start_in(sections_, event.id, event.label);
    if (event.action == SectionEvent::Action::stop) stop_in(sections_, event.id);
  }

  void mark(const Mark& mark) final {
    if (vendor_is_alive()) put_mark(mark.label.data());
  }

 protected:
  using Connector::Connector;

  void tell_start() override { put_mark("Kokkos::Initialization Complete"); }

  void tell_finish() final {
    stacks_.close_all();
    put_mark("Kokkos::Finalization Complete");
  }

  virtual std::uint64_t start_range(const char* name) = 0;
  virtual void stop_range(std::uint64_t range) = 0;
  virtual void put_mark(const char* name) = 0;

 private:
  /// The vendor's id of each running range, by kp's id of the fence or section.
  using RangeIds = std::unordered_map<std::uint64_t, std::uint64_t>;

  void start_in(RangeIds& running, std::uint64_t id, std::string_view label) {
    const std::uint64_t range = start_range(label.data());
    const std::lock_guard lock(mutex_);
    running[id] = range;
  }

  void stop_in(RangeIds& running, std::uint64_t id) {
    std::unique_lock lock(mutex_);
    const auto range = running.extract(id);
    lock.unlock();
    if (range) stop_range(range.mapped());
  }

  RangeStacks stacks_{*this, {}};
  ReentrantMutex mutex_;
  RangeIds fences_;
  RangeIds sections_;
};

}  // namespace kp
