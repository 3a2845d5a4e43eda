#include "record/site_ledger.hpp"

#include <algorithm>
#include <utility>

#include "record/hash_map.hpp"

namespace kp {
namespace {

/// Each of a subject's first calls gets a backtrace.
constexpr std::uint64_t first_calls = 8;
/// After those, each of the two groups may take this many backtraces, and this share of the time.
constexpr std::size_t free_backtraces = 1000;
constexpr double share_of_time = 0.001;
/// Two such blocks must fit the countdown.
constexpr double most_calls_in_block = 1 << 29;

constexpr std::size_t most_stacks_of_subject = 64;
constexpr std::size_t most_stacks = 20'000;
constexpr std::string_view other_stacks = "(other places)";

/// So many subjects mean labels with a step number, which must not crowd out the labels that recur.
/// Further subjects are admitted only when they are called again and again.
constexpr std::size_t subjects_admitted_at_once = 10'000;
constexpr std::int32_t calls_before_late_admission = 32;
constexpr std::size_t most_subjects = 50'000;
constexpr std::size_t hashes_of_subjects = std::size_t{1} << 23U;

double in_seconds(std::chrono::duration<double> time) { return time.count(); }

}  // namespace

// Ranks draw different calls, so that their merged shares are better than those of each.
SiteLedger::SiteLedger(CodeMap& code)
    : code_(code), random_(static_cast<std::uint32_t>(Steady::now().time_since_epoch().count())) {}

std::int32_t SiteLedger::sample(const void* subject, const void* thread) {
  if (!admits({subject, thread})) return calls_before_late_admission;
  const Steady::time_point start = Steady::now();
  const std::string stack = code_.backtrace();
  const Steady::time_point now = Steady::now();

  const std::lock_guard lock(mutex_);
  // One backtrace during which the thread lost its core must not thin out all that follow.
  const double seconds = std::min(in_seconds(now - start), 4 * backtrace_seconds_);
  backtrace_seconds_ += (seconds - backtrace_seconds_) / 16;

  Subject& known = subjects_[{subject, thread}];
  if (known.calls == 0) known.first_call = start;
  count(known, stack);
  const std::int32_t rest_of_block = known.block - 1 - known.drawn;
  known.block = next_block(known, now);
  known.drawn = std::uniform_int_distribution<std::int32_t>(0, known.block - 1)(random_);
  return rest_of_block + known.drawn;
}

SiteLedger::Image SiteLedger::image() const {
  const std::lock_guard lock(mutex_);
  Image image;
  for (const auto& [key, known] : subjects_) {
    for (const Tally& tally : known.tallies) {
      image[key.first].add(tally.stack != nullptr ? std::string_view(*tally.stack) : other_stacks,
                           static_cast<double>(tally.calls));
    }
  }
  return image;
}

bool SiteLedger::admits(const Key& key) {
  const std::lock_guard lock(mutex_);
  if (subjects_.size() < subjects_admitted_at_once || subjects_.count(key) > 0) return true;
  if (subjects_.size() >= most_subjects) return false;
  was_put_off_.resize(hashes_of_subjects);
  const std::size_t hash = AddressHash()(key.first) % hashes_of_subjects;
  const bool comes_again = was_put_off_[hash];
  was_put_off_[hash] = true;
  return comes_again;
}

void SiteLedger::count(Subject& subject, const std::string& stack) {
  std::vector<Tally>& tallies = subject.tallies;
  const auto tally_of = [&](const std::string* text) {
    return std::find_if(tallies.begin(), tallies.end(),
                        [&](const Tally& tally) { return tally.stack == text; });
  };
  const bool has_room = tallies.size() < most_stacks_of_subject;
  const bool may_add = has_room && !stack.empty() && stacks_.size() < most_stacks;
  const auto interned = may_add ? stacks_.insert(stack).first : stacks_.find(stack);
  const std::string* text = interned == stacks_.end() ? nullptr : &*interned;
  if (!has_room && tally_of(text) == tallies.end()) text = nullptr;
  auto tally = tally_of(text);
  if (tally == tallies.end()) tally = tallies.insert(tally, {text, 0});
  tally->calls += static_cast<std::uint64_t>(subject.block);
  subject.calls += static_cast<std::uint64_t>(subject.block);
}

std::int32_t SiteLedger::next_block(Subject& subject, Steady::time_point now) {
  if (subject.calls < first_calls) return 1;
  Group& group = subject.tallies.size() > 1 ? with_several_stacks_ : with_one_stack_;
  if (Group* before = std::exchange(subject.group, &group); before != &group) {
    if (before != nullptr) --before->subjects;
    ++group.subjects;
  }
  double growth = group.smallest_block;
  if (++group.backtraces > free_backtraces) {
    // If each subject of the group waits this long, the group takes its share of the time.
    const double wait = backtrace_seconds_ * static_cast<double>(group.subjects) / share_of_time;
    const double age = std::max(in_seconds(now - subject.first_call), backtrace_seconds_);
    growth = std::clamp(wait / age, group.smallest_block, group.largest_block);
  }
  const double calls = growth * static_cast<double>(subject.calls);
  return static_cast<std::int32_t>(std::clamp(calls, 1.0, most_calls_in_block));
}

}  // namespace kp
