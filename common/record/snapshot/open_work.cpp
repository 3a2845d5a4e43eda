#include "record/snapshot/open_work.hpp"

namespace kp {

std::vector<OpenWork> open_work(const Snapshot& snapshot) {
  std::vector<OpenWork> work;
  std::uint64_t number = 0;
  // Both lists have the newest first.
  for (auto thread = snapshot.threads.rbegin(); thread != snapshot.threads.rend();
       ++thread, ++number) {
    for (auto span = thread->open.rbegin(); span != thread->open.rend(); ++span) {
      if (span->is_detached()) continue;
      const auto ticks = static_cast<double>(ticks_between(span->begin, snapshot.end.ticks));
      work.push_back({number, span->kind(),
                      report_name({0, span->kind(), span->key().label->text, {}}),
                      ticks * snapshot.end.seconds_per_tick()});
    }
  }
  return work;
}

}  // namespace kp
