#pragma once

#include <functional>
#include <map>

#include "base/reentrant_mutex.hpp"
#include "core/tool_chain.hpp"
#include "record/snapshot/snapshot.hpp"

namespace kp {

class Dispatcher;

/// Takes snapshots of the record, turns them into profiles, and gives those to the reporters: at
/// the end, for the merge of an MPI job, and to save a run that has not ended.
class Reporting {
 public:
  /// The dispatcher's other parts exist by now.
  explicit Reporting(Dispatcher& dispatcher);

  /// Held while the tools finish, resume or save. The watcher takes its snapshot before this lock,
  /// since the holder of a lock that the snapshot needs may be finishing from a signal handler.
  ReentrantMutex& mutex() { return mutex_; }

  /// The caller of these two holds the mutex. Spans that are still open end here.
  void finish_tools(bool only_foreign);
  void resume();
  bool have_all_tools_finished() const { return finished_tools_ == chain_.tools().size(); }

  using Describe = std::function<Interruption(const Snapshot&)>;
  /// Lets the tools that save on this occasion write the run so far.
  void save(const Describe& describe, Reporter::Saving occasion);
  void save(std::string_view cause, Reporter::Saving occasion) {
    save(
        [&](const Snapshot& now) {
          return Interruption{std::string(cause), now.open_work()};
        },
        occasion);
  }
  enum class Gpus : std::uint8_t { may_be_busy, idle };
  Snapshot snapshot(Gpus gpus = Gpus::may_be_busy);
  void release_memory_if_large() const;

 private:
  /// Reporters share a profile if they follow as many selectors, and both or neither get GPU times.
  using ProfileVariant = std::pair<std::uint8_t, bool>;
  using Profiles = std::map<ProfileVariant, Profile>;

  ProfileVariant variant_of(const LoadedTool& loaded) const;
  Profile profile_for(const LoadedTool& loaded, const Snapshot& snapshot) const;
  /// Frees the snapshot.
  Profiles profiles_for(const std::function<bool(const LoadedTool&)>& is_due, Snapshot&& snapshot);

  Dispatcher& dispatcher_;
  ToolChain& chain_;
  RunInfo run_;  ///< Read once, since the watcher must keep away from the environment.
  ReentrantMutex mutex_;
  Ticks finished_at_ = 0;
  SingleWriterAtomic<std::size_t> finished_tools_;  ///< Counted from the start of the chain.
};

}  // namespace kp
