#pragma once

#include <map>
#include <string>

#include "base/reentrant_mutex.hpp"
#include "core/life_cycle.hpp"
#include "core/tool_chain.hpp"
#include "record/clock.hpp"
#include "record/recorder.hpp"

namespace kp {

/// Hands out section ids, and pairs starts with stops: Kokkos checks neither.
class SectionDispatcher {
 public:
  SectionDispatcher(ToolChain& chain, Recorder& recorder, const Clock& clock,
                    const LifeCycle& life_cycle)
      : chain_(chain), recorder_(recorder), clock_(clock), life_cycle_(life_cycle) {}

  std::uint32_t create(std::uint32_t thread, const char* label);
  /// `action` is not `create`.
  void take(std::uint32_t thread, SectionEvent::Action action, std::uint32_t id);

  /// The recorder's annotations, with the sections that still run counted up to now.
  Annotations::Image annotations_so_far();

  /// Once the life cycle has finished: waits for the event in progress, and stops what still runs.
  void stop_all();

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
  const LifeCycle& life_cycle_;
  ReentrantMutex mutex_;
  std::map<std::uint32_t, Section> sections_;
  std::uint32_t next_id_ = 0;
};

}  // namespace kp
