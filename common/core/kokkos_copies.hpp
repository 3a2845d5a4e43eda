#pragma once

#include <vector>

#include "base/reentrant_mutex.hpp"
#include "kp/abi.hpp"

namespace kp {

/// The copies of Kokkos that are running. Each Python module or plug-in may have linked its own,
/// and they all load the same tools.
class KokkosCopies {
 public:
  using FenceFunctions = std::vector<abi::FenceFunction>;

  void add();
  void add_fence_function(abi::FenceFunction function);
  /// Inside a copy's finalize callback. True if it is the last, whose fence function then stays.
  bool remove_caller();
  void forget_fence_functions();

  /// A copy fences only its own back ends, so a global fence needs them all. It takes no lock.
  const FenceFunctions& fence_functions() const { return *fence_functions_; }

 private:
  ReentrantMutex mutex_;
  int count_ = 0;
  /// A list is never changed or freed, since another thread may be walking it.
  SingleWriterAtomic<const FenceFunctions*> fence_functions_{&none_};
  const FenceFunctions none_{};
};

}  // namespace kp
