#include "record/site_ledger.hpp"

#include <algorithm>
#include <utility>

#include "record/hash_map.hpp"

namespace kp {
namespace {

/// Each of a subject's first calls gets a backtrace.
constexpr std::uint64_t first_calls = 8;
/// After those, each of the two groups may take this share of the time.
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

SiteLedger::Draw SiteLedger::sample(const void* subject, const void* thread) {
  if (!admits({subject, thread})) return {nullptr, 0, calls_before_late_admission};
  const Steady::time_point start = Steady::now();
  const void* const frame = __builtin_frame_address(0);
  const std::uint64_t generation = loader_generation();
  const std::string* const same_stack = known_stack({subject, thread}, frame, generation);
  StackFingerprint fingerprint(frame);
  const std::string stack = same_stack == nullptr ? code_.backtrace(fingerprint) : "";
  const Steady::time_point now = Steady::now();

  const std::lock_guard lock(mutex_);
  // One backtrace during which the thread lost its core must not thin out all that follow.
  const double seconds = std::min(in_seconds(now - start), 4 * backtrace_seconds_);
  backtrace_seconds_ += (seconds - backtrace_seconds_) / 16;

  Subject& known = subject_at({subject, thread}, start);
  Draw draw{same_stack != nullptr ? same_stack : interned(stack), known.block};
  Tally* tally = count(known, draw.stack, draw.block);
  if (tally != nullptr && same_stack == nullptr && known.calls > 1) {  // Many have just one call.
    tally->fingerprint = fingerprint;                                  // A copy has no spare room.
    tally->generation = generation;
  }
  const std::int32_t rest_of_block = known.block - 1 - known.drawn;
  known.block = next_block(known, now);
  known.drawn = std::uniform_int_distribution<std::int32_t>(0, known.block - 1)(random_);
  draw.calls_to_skip = rest_of_block + known.drawn;
  return draw;
}

void SiteLedger::pass_on(const void* stand_in, const Draw& draw, const void* subject,
                         const void* thread) {
  if (draw.block == 0 || !admits({subject, thread})) return;
  const std::lock_guard lock(mutex_);
  Subject& known = subject_at({subject, thread}, Steady::now());
  count(known, draw.stack, draw.block);
  if (known.tallies.size() > 1)
    subjects_.at({stand_in, nullptr}).stands_in_for_several_stacks = true;
}

SiteLedger::Image SiteLedger::image() const {
  const std::lock_guard lock(mutex_);
  Image image;
  for (const auto& [key, known] : subjects_) {
    Sites& sites = image[key.first];
    std::uint64_t listed = 0;
    for (const Tally& tally : known.tallies) {
      sites.add(*tally.stack, static_cast<double>(tally.calls));
      listed += tally.calls;
    }
    if (listed > 0 && listed < known.calls)
      sites.add(other_stacks, static_cast<double>(known.calls - listed));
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

const std::string* SiteLedger::known_stack(const Key& key, const void* frame,
                                           std::uint64_t generation) const {
  const std::lock_guard lock(mutex_);
  const auto known = subjects_.find(key);
  if (known == subjects_.end()) return nullptr;
  for (const Tally& tally : known->second.tallies) {
    if (tally.generation == generation && tally.fingerprint.matches(frame)) return tally.stack;
  }
  return nullptr;
}

const std::string* SiteLedger::interned(const std::string& stack) {
  const bool may_add = !stack.empty() && stacks_.size() < most_stacks;
  const auto known = may_add ? stacks_.insert(stack).first : stacks_.find(stack);
  return known == stacks_.end() ? nullptr : &*known;
}

SiteLedger::Subject& SiteLedger::subject_at(const Key& key, Steady::time_point now) {
  Subject& subject = subjects_[key];
  if (subject.calls == 0) subject.first_call = now;
  return subject;
}

// A set-up may use a label in hundreds of places, once each, before the main loop uses it in one.
// So when the subject has no more room, its lightest stack makes way for a heavier one.
SiteLedger::Tally* SiteLedger::count(Subject& subject, const std::string* stack,
                                     std::int32_t block) {
  const auto calls = static_cast<std::uint64_t>(block);
  subject.calls += calls;
  if (stack == nullptr) return nullptr;
  std::vector<Tally>& tallies = subject.tallies;
  for (Tally& tally : tallies) {
    if (tally.stack != stack) continue;
    tally.calls += calls;
    return &tally;
  }
  if (tallies.size() < most_stacks_of_subject) return &tallies.emplace_back(Tally{stack, calls});
  Tally& lightest =
      *std::min_element(tallies.begin(), tallies.end(),
                        [](const Tally& a, const Tally& b) { return a.calls < b.calls; });
  return lightest.calls <= calls ? &(lightest = {stack, calls}) : nullptr;
}

// A short run could afford too few backtraces to tell anything, so the first ones are taken
// whatever they cost. To look for a second place needs few. To measure shares needs many, so there
// the blocks grow gradually, and 50 busy subjects take about 10,000 backtraces between them.
double SiteLedger::largest_block(const Group& group) const {
  const auto backtraces = static_cast<double>(group.backtraces);
  if (&group == &with_one_stack_) return backtraces < 1000 ? group.smallest_block : 16;
  return std::max(group.smallest_block, backtraces / 300'000);
}

std::int32_t SiteLedger::next_block(Subject& subject, Steady::time_point now) {
  if (subject.calls < first_calls) return 1;
  const bool has_several = subject.tallies.size() > 1 || subject.stands_in_for_several_stacks;
  Group& group = has_several ? with_several_stacks_ : with_one_stack_;
  if (Group* before = std::exchange(subject.group, &group); before != &group) {
    if (before != nullptr) --before->subjects;
    ++group.subjects;
  }
  ++group.backtraces;
  // If each subject of the group waits this long, the group takes its share of the time.
  const double wait =
      group.thinning * backtrace_seconds_ * static_cast<double>(group.subjects) / share_of_time;
  const double age = std::max(in_seconds(now - subject.first_call), backtrace_seconds_);
  const double growth = std::clamp(wait / age, group.smallest_block, largest_block(group));
  const double calls = growth * static_cast<double>(subject.calls);
  return static_cast<std::int32_t>(std::clamp(calls, 1.0, most_calls_in_block));
}

}  // namespace kp
