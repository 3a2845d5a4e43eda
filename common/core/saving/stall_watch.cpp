#include "core/saving/stall_watch.hpp"

#include <algorithm>
#include <utility>

#include "base/rank.hpp"
#include "base/stack_places.hpp"
#include "base/text/units.hpp"
#include "core/mpi_calls.hpp"
#include "core/threads.hpp"

namespace kp {
namespace {

std::string name_of_span(const SpanKey& key) {
  return report_name({0, key.traits.kind, key.label->text, {}});
}

std::string span_text(const SpanKey& key) {
  constexpr std::size_t most_bytes = 200;
  const Kind kind = key.traits.kind;
  return std::string(is_kernel(kind)     ? "kernel"
                     : kind == Kind::mpi ? "call"
                                         : kind_name(kind)) +
         " \"" + name_of_span(key).substr(0, most_bytes) + '"';
}

/// Backtraces are taken of only some calls. So if a span has several places, it may be at any.
std::string places_text(const Sites& sites, const CodeTable& code) {
  constexpr std::size_t most_stacks = 3;
  std::vector<Sites::Site> by_calls = sites.all();
  std::stable_sort(by_calls.begin(), by_calls.end(),
                   [](const auto& a, const auto& b) { return a.calls > b.calls; });
  std::vector<std::string> stacks;
  for (const Sites::Site& site : by_calls) {
    if (stacks.size() < most_stacks && !decode_stack(site.stack).empty())
      stacks.push_back(site.stack);
  }
  std::string text;
  for (const std::vector<std::string>& frames : places_of_stacks({stacks, code.modules})) {
    if (frames.empty()) continue;
    text += (text.empty() ? ", at " : ", or at ") + frames[0];
    if (frames.size() > 1) text += " from " + frames[1];
  }
  return by_calls.size() > most_stacks && !text.empty() ? text + ", or elsewhere" : text;
}

}  // namespace

StallWatch::Change StallWatch::look(double now_seconds, const ThreadState* newest,
                                    std::uint64_t gpu_records) {
  if (limit_seconds_ <= 0) return Change::none;
  now_seconds_ = now_seconds;
  Calls calls{gpu_records, 0, {}};
  std::vector<const Node*> place;
  for (const ThreadState* thread = newest; thread != nullptr; thread = thread->older) {
    place.push_back(thread->spans.whereabouts().node);
    for (const Node* node = thread->spans.newest_node(); node != nullptr; node = node->older) {
      const Kind kind = node->key.traits.kind;
      if (kind == Kind::mpi && is_mpi_poll(node->key.label->text)) {
        calls.polls[node] = node->totals.calls;
      } else {
        (kind == Kind::region || kind == Kind::fence ? calls.others : calls.of_work) +=
            node->totals.calls;
      }
    }
  }
  const bool has_progress = calls.of_work != calls_.of_work ||
                            (calls.others != calls_.others && calls.polls == calls_.polls);
  earlier_polls_ = std::exchange(calls_, std::move(calls)).polls;
  const double quiet_seconds = now_seconds - progress_seconds_;
  if (has_progress) {
    progress_seconds_ = now_seconds;
    if (!std::exchange(is_stalled_, false)) return Change::none;
    longest_survived_seconds_ = std::max(longest_survived_seconds_, quiet_seconds);
    return Change::recovered;
  }
  // A long phase that comes in every step must not cost a message and two snapshots each time.
  const double limit =
      told_places_.count(place) > 0 ? 2 * longest_survived_seconds_ : limit_seconds_;
  if (is_stalled_ || quiet_seconds < limit) return Change::none;
  told_places_.insert(std::move(place));
  is_stalled_ = true;
  return Change::stalled;
}

const Node* StallWatch::busiest_poll(const ThreadImage& thread) const {
  const Node* poll = nullptr;
  std::uint64_t most_polls = 0;
  for (const NodeImage& image : thread.nodes) {
    if (calls_.polls.count(image.node) == 0) continue;
    const auto before = earlier_polls_.find(image.node);
    const std::uint64_t polls =
        image.totals.calls - (before != earlier_polls_.end() ? before->second : 0);
    if (polls > most_polls) std::tie(poll, most_polls) = std::pair(image.node, polls);
  }
  return poll;
}

std::vector<std::vector<StallWatch::Step>> StallWatch::standings(const Snapshot& snapshot) const {
  std::vector<std::vector<Step>> threads;
  for (auto thread = snapshot.threads.rbegin(); thread != snapshot.threads.rend(); ++thread) {
    std::vector<Step>& steps = threads.emplace_back();
    for (auto span = thread->open.rbegin(); span != thread->open.rend(); ++span) {
      const auto ticks = static_cast<double>(ticks_between(span->begin, snapshot.end.ticks));
      if (!span->is_detached())
        steps.push_back({span->key(), span->node, ticks * snapshot.end.seconds_per_tick()});
    }
    // A thread that polled for a while, and then got stuck in something else, is no longer polling.
    constexpr double longest_step_of_poll = 0.5;
    if (!steps.empty() && steps.back().key.traits.kind != Kind::region &&
        steps.back().seconds > longest_step_of_poll)
      continue;
    const Node* poll = busiest_poll(*thread);
    if (poll == nullptr) continue;
    steps.clear();
    for (const Node* node = poll; node->parent != nullptr; node = node->parent) {
      if (!node->is_unconfirmed)
        steps.insert(steps.begin(), {node->key, node, now_seconds_ - progress_seconds_});
    }
  }
  return threads;
}

std::vector<OpenWork> StallWatch::open_work(const Snapshot& snapshot) const {
  std::vector<OpenWork> work;
  std::uint64_t thread = 0;
  for (const std::vector<Step>& steps : standings(snapshot)) {
    for (const Step& step : steps)
      work.push_back({thread, step.key.traits.kind, name_of_span(step.key), step.seconds});
    ++thread;
  }
  return work;
}

std::string StallWatch::text_of(const std::vector<Step>& steps, const AccountsImage& accounts) {
  constexpr std::size_t most_spans = 8;
  if (steps.empty()) return "host code, outside all regions";
  std::string path = steps.size() > most_spans ? "..." : "";
  const Sites* sites = nullptr;
  for (std::size_t index = steps.size() - std::min(steps.size(), most_spans); index < steps.size();
       ++index) {
    path += (path.empty() ? "" : " > ") + span_text(steps[index].key);
    const auto known = accounts.sites.find(steps[index].node);
    if (known != accounts.sites.end() && !known->second.all().empty()) sites = &known->second;
  }
  if (steps.back().key.traits.kind == Kind::region) path += " > host code";
  return sites != nullptr ? path + places_text(*sites, accounts.code) : path;
}

std::vector<std::string> StallWatch::message_lines(const Snapshot& snapshot) const {
  constexpr std::size_t most_threads = 8;
  const std::string process =
      has_launcher() ? "rank " + std::to_string(snapshot.run.rank) : "the program";
  std::vector<std::string> lines{process + " has made no progress for " +
                                 seconds_text(now_seconds_ - progress_seconds_) +
                                 ", and goes on. kp report reads its snapshot"};
  const std::vector<std::vector<Step>> threads = standings(snapshot);
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    const std::vector<Step>& steps = threads[thread];
    if (steps.empty() && thread > 0) continue;
    if (lines.size() > most_threads) {
      lines.push_back(process + " has more threads, which are in the snapshot");
      break;
    }
    lines.push_back(process + ", thread " + std::to_string(thread) + ", is in " +
                    text_of(steps, snapshot.accounts));
  }
  if (const std::optional<std::string> cause = view_in_kernel_hang(open_work(snapshot)))
    lines.push_back(*cause);
  return lines;
}

}  // namespace kp
