// Uses CUDA's driver, which every CUDA program has loaded, and declares the few functions itself.
// So the tool builds and loads without CUDA.
#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/vendor_library.hpp"
#include "view-check/memory.hpp"

namespace kp::view_check {
namespace {

using CudaContext = void*;
using CudaAddress = unsigned long long;

constexpr int pointer_attribute_context = 1;
constexpr int pointer_attribute_device_ordinal = 9;
constexpr std::size_t words_in_fill = std::size_t{1} << 19U;

/// One function of the driver.
template <class... Parameters>
class DriverCall {
 public:
  DriverCall(const VendorLibrary& driver, const char* name)
      : name_(name), function_(driver.function<int(Parameters...)>(name)) {}

  int status_of(Parameters... arguments) const { return function_(arguments...); }

  void operator()(Parameters... arguments) const {
    if (const int status = status_of(arguments...); status != 0)
      throw std::runtime_error(name_ + (" gave CUDA error " + std::to_string(status)));
  }

 private:
  const char* name_;
  int (*function_)(Parameters...);
};

class CudaMemory final : public Memory {
 public:
  void probe(std::uintptr_t address, std::size_t /*words*/) override { context_of(address); }

  void wait(std::uintptr_t address) override {
    const InContext in_context(*this, address);
    synchronize_();
  }

  const std::uint64_t* read(std::uintptr_t address, std::size_t words) override {
    if (buffer_.size() < words) buffer_.resize(words);
    const InContext in_context(*this, address);
    copy_(buffer_address(), address, words * sizeof(std::uint64_t));
    return buffer_.data();
  }

  // CUDA's own fills take 32 bits at most.
  void fill(std::uintptr_t address, std::size_t words, std::uint64_t value) override {
    buffer_.assign(std::min(words, words_in_fill), value);
    const InContext in_context(*this, address);
    for (std::size_t done = 0; done < words; done += buffer_.size()) {
      copy_(address + done * sizeof value, buffer_address(),
            std::min(buffer_.size(), words - done) * sizeof value);
    }
    synchronize_();  // A copy to the GPU may return before it has arrived.
  }

 private:
  /// The calling thread may have another GPU's context or none, and must find it unchanged.
  class InContext {
   public:
    InContext(CudaMemory& memory, std::uintptr_t address) : memory_(memory) {
      memory.push_context_(memory.context_of(address));
    }
    ~InContext() {
      CudaContext ours = nullptr;
      memory_.pop_context_.status_of(&ours);
    }
    InContext(const InContext&) = delete;
    InContext& operator=(const InContext&) = delete;

   private:
    CudaMemory& memory_;
  };

  CudaAddress buffer_address() const { return reinterpret_cast<std::uintptr_t>(buffer_.data()); }

  /// Memory from `cudaMallocAsync` belongs to no context. Kokkos uses its GPU's primary one.
  CudaContext context_of(std::uintptr_t address) {
    CudaContext context = nullptr;
    if (get_attribute_.status_of(&context, pointer_attribute_context, address) == 0 &&
        context != nullptr)
      return context;
    int ordinal = 0;
    get_attribute_(&ordinal, pointer_attribute_device_ordinal, address);
    CudaContext& primary = primary_contexts_[ordinal];
    if (primary == nullptr) {
      int device = 0;
      get_device_(&device, ordinal);
      retain_primary_context_(&primary, device);
    }
    return primary;
  }

  VendorLibrary driver_{"CUDA driver", setting::check_cuda_driver, {"libcuda.so.1"}, {"cuMemcpy"}};
  DriverCall<void*, int, CudaAddress> get_attribute_{driver_, "cuPointerGetAttribute"};
  DriverCall<int*, int> get_device_{driver_, "cuDeviceGet"};
  DriverCall<CudaContext*, int> retain_primary_context_{driver_, "cuDevicePrimaryCtxRetain"};
  DriverCall<CudaContext> push_context_{driver_, "cuCtxPushCurrent_v2"};
  DriverCall<CudaContext*> pop_context_{driver_, "cuCtxPopCurrent_v2"};
  DriverCall<> synchronize_{driver_, "cuCtxSynchronize"};
  DriverCall<CudaAddress, CudaAddress, std::size_t> copy_{driver_, "cuMemcpy"};
  std::map<int, CudaContext> primary_contexts_;
  std::vector<std::uint64_t> buffer_;
};

}  // namespace

std::unique_ptr<Memory> cuda_memory() { return std::make_unique<CudaMemory>(); }

}  // namespace kp::view_check
