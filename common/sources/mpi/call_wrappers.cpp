#include "sources/mpi/call_wrappers.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>

#include "core/mpi_calls.hpp"

namespace kp {
namespace {

using Word = std::uintptr_t;
using AnyMpiFunction = Word (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                                Word, Word);

/// Bindings for other languages import all of MPI, of which kp times about 350 functions. A
/// function that another PMPI tool defines too takes two wrappers.
constexpr std::size_t wrapper_count = 768;

/// What one wrapper stands in for. It is set once, before the wrapper is given out.
struct Wrapped {
  MpiFunction function{nullptr};
  AnyMpiFunction target = nullptr;
  bool is_allreduce = false;
};

std::array<Wrapped, wrapper_count> wrapped;
std::size_t wrappers_in_use = 0;

/// An MPI error handler may throw.
class TimedCall {
 public:
  TimedCall(MpiFunction& function, std::uint64_t reduced_values)
      : id_(begin_mpi_call(function, reduced_values)) {}
  ~TimedCall() {
    if (id_ != 0) end_mpi_call(id_);
  }
  TimedCall(const TimedCall&) = delete;
  TimedCall& operator=(const TimedCall&) = delete;

 private:
  std::uint64_t id_;
};

template <class... Words>
[[gnu::noinline]] Word timed_mpi_call(Wrapped& callee, Words... arguments) {
  const auto count = static_cast<std::uint32_t>(std::get<2>(std::tie(arguments...)));
  const TimedCall timed(callee.function, callee.is_allreduce ? count : 0);
  return callee.target(arguments...);
}

template <std::size_t index, class... Words>
Word mpi_wrapper(Words... arguments) {
  return timed_mpi_call(wrapped[index], arguments...);
}

template <std::size_t... indices>
constexpr std::array<AnyMpiFunction, wrapper_count> make_wrappers(std::index_sequence<indices...>) {
  return {static_cast<AnyMpiFunction>(mpi_wrapper<indices>)...};
}

constexpr auto wrappers = make_wrappers(std::make_index_sequence<wrapper_count>());

}  // namespace

std::uintptr_t mpi_wrapper_for(std::string_view name, std::uintptr_t target) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader's tables hold addresses as integers.
  const auto function = reinterpret_cast<AnyMpiFunction>(target);
  std::size_t index = 0;
  while (index < wrappers_in_use &&
         (wrapped[index].target != function || wrapped[index].function.name != name))
    ++index;
  if (index == wrapper_count) {
    throw std::runtime_error("the program has loaded more than " + std::to_string(wrapper_count) +
                             " definitions of MPI functions");
  }
  if (index == wrappers_in_use) {
    wrapped[index].function.name = (new std::string(name))->c_str();
    wrapped[index].target = function;
    wrapped[index].is_allreduce = name == "MPI_Allreduce";
    ++wrappers_in_use;
  }
  return reinterpret_cast<std::uintptr_t>(wrappers[index]);
}

bool is_mpi_wrapper(std::uintptr_t address) {
  return std::any_of(wrappers.begin(), wrappers.begin() + wrappers_in_use, [&](auto wrapper) {
    return reinterpret_cast<std::uintptr_t>(wrapper) == address;
  });
}

}  // namespace kp
