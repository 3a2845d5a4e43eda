#pragma once

#include <unordered_map>

#include "base/reentrant_mutex.hpp"
#include "core/roles.hpp"
#include "kp/abi.hpp"
#include "kp/tool.hpp"

namespace kp {

/// Drives another project's tool through the C interface, as Kokkos would: with its own position,
/// ids and fence setting. It gets the repaired events, and none of profiling's own fences.
class ForeignTool : public Tool, public Resumable {
 public:
  explicit ForeignTool(void* library);

  bool has_callbacks() const { return has_callbacks_; }
  void print_help(char* program) const;

  Topics topics() const override;
  /// Known once it has started.
  Topics fenced() const override;

  /// Does nothing the second time.
  void start(const Startup& startup) override;
  void arguments(int count, char** argv) override;
  void metadata(std::string_view key, std::string_view value) override;
  void begin(const Span& span) override;
  void end(const Span& span) override;
  void memory(const MemoryEvent& event) override;
  void section(const SectionEvent& event) override;
  void mark(const Mark& mark) override;
  void dual_view(const DualViewEvent& event) override;
  void finish() override;
  void resume() override { started_ = false; }

 private:
  struct SpanCallbacks {
    void (*begin)(const char*, std::uint32_t, std::uint64_t*);
    void (*end)(std::uint64_t);
  };

  SpanCallbacks callbacks_for(Kind kind) const;

  abi::Callbacks callbacks_;
  bool has_callbacks_ = false;
  bool started_ = false;
  bool wants_fences_ = true;
  std::unordered_map<std::uint32_t, std::uint32_t> own_section_ids_;
  ReentrantMutex own_ids_mutex_;
  std::unordered_map<std::uint64_t, std::uint64_t> own_ids_;
};

}  // namespace kp
