#include "base/process_state.hpp"

#include <atomic>
#include <set>

#include "base/reentrant_mutex.hpp"

namespace kp {
namespace {

std::atomic<bool> process_exits{false};
thread_local bool works_in_background = false;

}  // namespace

bool claim_once(const std::string& key) {
  static ReentrantMutex mutex;
  static auto* const claimed = new std::set<std::string>();
  const std::lock_guard lock(mutex);
  return claimed->insert(key).second;
}

bool is_process_exiting() { return process_exits; }
void note_process_exit() { process_exits = true; }

bool is_background_work() { return works_in_background; }
void set_background_work(bool is_background) { works_in_background = is_background; }

}  // namespace kp
