// Slots for `PMPI_` names are rewritten too. Fortran bindings call those, and so does a PMPI tool
// that is linked into the program, whose `MPI_` functions the program calls with no slot. The core
// ignores a call inside another, so none counts twice.
#include "sources/mpi/interception.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "base/rank.hpp"
#include "base/text/strings.hpp"
#include "sources/interception/redirector.hpp"
#include "sources/mpi/call_wrappers.hpp"
#include "sources/mpi/timed_functions.hpp"

namespace kp {
namespace {

/// Only a real MPI defines this: neither PMPI tools nor the stubs of serial builds do.
constexpr const char* mark_of_mpi = "PMPI_Init";

bool is_timed_symbol(const char* name) {
  if (*name == 'P') ++name;
  return *name == 'M' && std::strncmp(name, "MPI_", 4) == 0 && is_timed_mpi_function(name);
}

bool is_no_open_mpi_component(const LinkedModule& module) {
  return !starts_with(module.file_name(), "mca_");
}

std::uintptr_t wrapper_for_symbol(std::string_view name, std::uintptr_t target) {
  return mpi_wrapper_for(name.substr(name.front() == 'P' ? 1 : 0), target);
}

/// Without this, the report would say that the program spends no time in MPI.
void refuse_unreachable_mpi() {
  std::vector<bool> is_mpi;  // For each module, so the program is first.
  with_modules_held([&](std::uint64_t /*generation*/) {
    for (const auto& module : linked_modules()) is_mpi.push_back(module->exports(mark_of_mpi));
  });
  if (is_mpi.empty()) {
    if (global_symbol(mark_of_mpi) == 0) return;
    throw std::runtime_error("that needs Linux with glibc, on x86-64 or 64-bit Arm");
  }
  const bool has_library = std::find(is_mpi.begin(), is_mpi.end(), true) != is_mpi.end();
  if (is_mpi.front() || (!has_library && has_launcher() && program_file_defines(mark_of_mpi)))
    throw std::runtime_error("the program is linked to MPI statically; link its shared library");
}

}  // namespace

void redirect_mpi_calls() {
  static auto* const redirector = [] {
    refuse_unreachable_mpi();
    return new Redirector({"MPI", mark_of_mpi, is_timed_symbol, is_no_open_mpi_component,
                           wrapper_for_symbol, is_mpi_wrapper});
  }();
  redirector->update();
}

}  // namespace kp
