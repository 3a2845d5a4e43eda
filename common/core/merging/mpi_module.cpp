#include "core/merging/mpi_module.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <stdexcept>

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

/// Its description of itself, up to the end of the major version.
std::string running_mpi() {
  constexpr const char* digits = "0123456789";
  std::string text(std::size_t{64} << 10U, '\0');  // Each MPI has its own limit; MPICH's is 8 KiB.
  int length = 0;
  call_any_mpi("PMPI_Get_library_version", text.data(), &length);
  return text.substr(
      0, std::min(text.find('\0'), text.find_first_not_of(digits, text.find_first_of(digits))));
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

}  // namespace kp
