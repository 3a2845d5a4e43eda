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

  void begin(const Span& span) final;
  void end(const Span& span) final;
  void section(const SectionEvent& event) final;
  void mark(const Mark& mark) final;

 protected:
  using Connector::Connector;

  void tell_start() override;
  void tell_finish() final;

  virtual std::uint64_t start_range(const char* name) = 0;
  virtual void stop_range(std::uint64_t range) = 0;
  virtual void put_mark(const char* name) = 0;

 private:
  /// The vendor's id of each running range, by kp's id of the fence or section.
  using RangeIds = std::unordered_map<std::uint64_t, std::uint64_t>;

  void start_in(RangeIds& running, std::uint64_t id, std::string_view label);
  void stop_in(RangeIds& running, std::uint64_t id);

  RangeStacks stacks_{*this, {}};
  ReentrantMutex mutex_;
  RangeIds fences_;
  RangeIds sections_;
};

}  // namespace kp
