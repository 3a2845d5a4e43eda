#include "core/merging/rank_reduction.hpp"

#include <vector>

#include "base/failure.hpp"

namespace kp {
namespace {

/// A rank's parent is that rank without its lowest bit that is set.
int parent_rank(int rank) { return rank & (rank - 1); }

/// Lowest first, which is the order in which they are ready.
std::vector<int> child_ranks(int rank, int ranks) {
  std::vector<int> children;
  for (long long step = 1; (rank & step) == 0 && rank + step < ranks; step *= 2)
    children.push_back(rank + static_cast<int>(step));
  return children;
}

}  // namespace

// In both directions, an empty message means failure.
Reduction reduce_over_ranks(RankLink& link, std::chrono::seconds limit,
                            const std::function<std::unique_ptr<RankSum>()>& start_sum) {
  // Rank 0 reports only what came by the first, which leaves it time to tell all by the second.
  const Deadline up = std::chrono::steady_clock::now() + limit;
  const Deadline down = up + limit;
  const std::vector<int> children = child_ranks(link.rank(), link.ranks());

  std::string message;
  std::size_t heard = 0;
  try {
    const std::unique_ptr<RankSum> sum = start_sum();
    bool is_whole = true;
    while (is_whole && heard < children.size()) {
      const std::string part = link.receive(children[heard++], up).value_or("");
      is_whole = !part.empty() && std::chrono::steady_clock::now() < up;
      if (is_whole) sum->add(part);
    }
    if (is_whole && link.rank() > 0) message = sum->message();
    if (is_whole && link.rank() == 0) message = sum->report() ? "reported" : "declined";
  } catch (...) {
    report_failure("the ranks cannot be merged");
  }
  // A child with a long message waits until that is taken.
  while (heard < children.size()) link.receive(children[heard++], up);

  if (link.rank() > 0) {
    const int parent = parent_rank(link.rank());
    const bool sent = link.send(parent, std::move(message), up);
    message = sent ? link.receive(parent, down).value_or("") : "";
  }
  for (auto child = children.rbegin(); child != children.rend(); ++child)
    link.send(*child, message, down);
  if (message.empty()) return Reduction::failed;
  return message == "reported" ? Reduction::reported : Reduction::declined;
}

}  // namespace kp
