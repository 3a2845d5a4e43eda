#include "core/merging/rank_link.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "base/failure.hpp"
#include "core/merging/merging_reporter.hpp"
#include "core/setup/module.hpp"
#include "mpi_build.hpp"

namespace kp {
namespace {

// These few functions take no handle, so they can be called the same way in every MPI.
template <class... Arguments>
void call_any_mpi(const char* name, Arguments... arguments) {
  void* function = dlsym(RTLD_DEFAULT, name);
  if (function == nullptr) throw std::runtime_error("the program has no shared MPI library");
  reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

bool mpi_says(const char* question) {
  int answer = 0;
  call_any_mpi(question, &answer);
  return answer != 0;
}

/// One release of an MPI lays out its version with a tab, and the next with blanks.
std::string with_single_blanks(std::string text) {
  std::replace(text.begin(), text.end(), '\t', ' ');
  const auto both_blank = [](char left, char right) { return left == ' ' && right == ' '; };
  text.erase(std::unique(text.begin(), text.end(), both_blank), text.end());
  return text;
}

/// The running MPI's description of itself, up to the end of the major version.
std::string running_mpi() {
  constexpr const char* digits = "0123456789";
  std::string text(std::size_t{64} << 10U, '\0');  // Each MPI has its own limit; MPICH's is 8 KiB.
  int length = 0;
  call_any_mpi("PMPI_Get_library_version", text.data(), &length);
  return text.substr(
      0, std::min(text.find('\0'), text.find_first_not_of(digits, text.find_first_of(digits))));
}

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

RankLink& link_ranks(void (*at_finalize)() noexcept) {
  const std::string built_for = with_single_blanks(KP_MPI_BUILT_FOR);
  if (!mpi_says("PMPI_Initialized") || mpi_says("PMPI_Finalized"))
    throw std::runtime_error("MPI was not running when Kokkos started");
  if (built_for.empty()) throw std::runtime_error("kp was built without MPI");
  if (const std::string running = with_single_blanks(running_mpi()); running != built_for)
    throw std::runtime_error("kp was built for " + built_for + ", and the program runs " + running);

  void* function = module_function("mpi", link_ranks_symbol);
  RankLink* link = reinterpret_cast<LinkRanks*>(function)(at_finalize);
  if (link == nullptr) throw std::runtime_error("Kokkos started on a thread that may not call MPI");
  return *link;
}

// In both directions, an empty message means failure.
Reduction reduce_over_ranks(RankLink& link, std::chrono::seconds limit,
                            const std::function<std::unique_ptr<RankSum>()>& start_sum) {
  // Rank 0 reports only if all sums came by `up`, which leaves time to tell all ranks by `down`.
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
