#pragma once

#include <map>
#include <string>

#include "base/reentrant_mutex.hpp"
#include "core/tool_chain.hpp"
#include "record/clock.hpp"
#include "record/recorder.hpp"

namespace kp {

/// Hands out section ids, and pairs starts with stops: Kokkos checks neither.
class SectionDispatcher {
 public:
  SectionDispatcher(ToolChain& chain, Recorder& recorder, const Clock& clock)
      : chain_(chain), recorder_(recorder), clock_(clock) {}

  std::uint32_t create(std::uint32_t thread, const char* label);
  /// `action` is not `create`.
  void take(std::uint32_t thread, SectionEvent::Action action, std::uint32_t id);

  /// The recorder's, in which sections that still run count up to now.
  Annotations::Image annotations_so_far();

  /// Stops the sections that still run, and ignores all later events.
  void stop_all();
  void resume();

 private:
  struct Section {
    std::string label;
    bool is_running = false;
    Moment start;
  };

  void tell(std::uint32_t thread, SectionEvent::Action action, std::uint32_t id, Section& section);
  void stop_out_of_turn(std::uint32_t id, Section& section);

  ToolChain& chain_;
  Recorder& recorder_;
  const Clock& clock_;
  ReentrantMutex mutex_;
  std::map<std::uint32_t, Section> sections_;
  std::uint32_t next_id_ = 0;
  bool stopped_ = false;
};

}  // namespace kp
