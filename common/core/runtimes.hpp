#pragma once

#include <vector>

#include "kp/abi.hpp"
#include "record/reentrant_mutex.hpp"

namespace kp {

/// The copies of Kokkos that are running. Each Python module or plug-in may have linked its own,
/// and they all load the same tools.
class Runtimes {
 public:
  void add();
  void add_fence_function(abi::FenceFunction function);

  struct Remaining {
    bool any = false;
    abi::FenceFunction fence = nullptr;  ///< Of one that still runs.
  };
  /// Inside a copy's finalize callback.
  Remaining remove_caller();

 private:
  ReentrantMutex mutex_;
  int count_ = 0;
  std::vector<abi::FenceFunction> fence_functions_;
};

}  // namespace kp
