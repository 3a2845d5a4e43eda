// The events of a launch-bound GPU program, which decide what a light run costs between its bursts.
#pragma once

#include "support/mock_kokkos.hpp"

namespace kp::test {

/// A usual time step of ExaMiniMD on Kokkos 5 with CUDA: nine kernels, a fill, and three global
/// fences, each of which both back ends raise.
class GpuSteps {
 public:
  explicit GpuSteps(const MockKokkos& kokkos) : tool_(kokkos.tool) {}

  void operator()(std::size_t steps) const {
    for (; steps > 0; --steps) {
      launch("IntegratorNVE::initial_integrate");
      for (int face = 0; face < 6; ++face) launch("CommSerial::halo_update_self");
      tool_.begin_deep_copy(gpu_, "System::f", &gpu_, host_, "Scalar", &host_, 768'000);
      fence("Kokkos::deep_copy: scalar copy, pre copy fence");
      fence("Kokkos::deep_copy: scalar copy, post copy fence");
      tool_.end_deep_copy();
      launch("ForceLJNeigh::compute");
      fence("Kokkos::fence: Unnamed Global Fence");
      launch("IntegratorNVE::final_integrate");
    }
  }

 private:
  void launch(const char* label) const {
    std::uint64_t id = 0;
    tool_.begin_parallel_for(label, cuda_device, &id);
    tool_.end_parallel_for(id);
  }

  void fence(const char* label) const {
    constexpr std::uint32_t all_instances = 0xff000000U;
    for (const std::uint32_t device : {cuda_device, serial_device}) {
      std::uint64_t id = 0;
      tool_.begin_fence(label, device & all_instances, &id);
      tool_.end_fence(id);
    }
  }

  const abi::Callbacks& tool_;
  const abi::SpaceHandle gpu_ = space_handle("Cuda");
  const abi::SpaceHandle host_ = space_handle("Host");
};

}  // namespace kp::test
