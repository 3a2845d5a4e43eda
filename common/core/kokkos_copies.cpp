#include "core/kokkos_copies.hpp"

#include <unwind.h>

#include <algorithm>

#include "base/system/system.hpp"

namespace kp {
namespace {

using FenceFunctions = KokkosCopies::FenceFunctions;

/// Kokkos does not say which copy is calling, but its library is the nearest on the call stack.
void erase_those_of_caller(FenceFunctions& functions) {
  const auto look_at = [](_Unwind_Context* frame, void* state) {
    FenceFunctions& left = *static_cast<FenceFunctions*>(state);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const void* library = library_of(reinterpret_cast<const void*>(_Unwind_GetIP(frame)));
    const auto end = std::remove_if(left.begin(), left.end(), [&](abi::FenceFunction function) {
      return library_of(reinterpret_cast<const void*>(function)) == library;
    });
    if (end == left.end()) return _URC_NO_REASON;
    left.erase(end, left.end());
    return _URC_END_OF_STACK;
  };
  const std::size_t before = functions.size();
  _Unwind_Backtrace(look_at, &functions);
  // Fencing a Kokkos that has ended can abort, and a missing fence costs only a warning.
  if (functions.size() == before) functions.clear();
}

}  // namespace

void KokkosCopies::add() {
  const std::lock_guard lock(mutex_);
  ++count_;
}

void KokkosCopies::add_fence_function(abi::FenceFunction function) {
  if (function == nullptr) return;
  const std::lock_guard lock(mutex_);
  auto* functions = new FenceFunctions(fence_functions());
  functions->push_back(function);
  fence_functions_ = functions;
}

bool KokkosCopies::remove_caller() {
  const std::lock_guard lock(mutex_);
  count_ = std::max(0, count_ - 1);  // Callbacks that are set after Kokkos starts get no init.
  if (count_ == 0) return true;
  auto* functions = new FenceFunctions(fence_functions());
  erase_those_of_caller(*functions);
  fence_functions_ = functions;
  return false;
}

void KokkosCopies::forget_fence_functions() { fence_functions_ = &none_; }

}  // namespace kp
