#include "debugging/stand_in_cuda.hpp"

#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

namespace kp::test::cuda {
namespace {

using Address = unsigned long long;

constexpr Address device_bit = Address{1} << 54U;
constexpr int invalid_value = 1;
constexpr int illegal_address = 700;

struct Allocation {
  Address address;
  std::size_t bytes;
  bool is_from_pool;
};

std::vector<Allocation> allocations;
std::vector<std::pair<std::uint64_t*, std::uint64_t>> queued_writes;
int primary_context = 0;
int depth = 0;
int status = 0;

const Allocation* allocation_with(Address address, std::size_t bytes) {
  for (const Allocation& known : allocations) {
    if (address >= known.address && address + bytes <= known.address + known.bytes) return &known;
  }
  return nullptr;
}

void* storage_of(Address address, std::size_t bytes) {
  if ((address & device_bit) != 0 && allocation_with(address, bytes) == nullptr) std::abort();
  return reinterpret_cast<void*>(address & ~device_bit);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

std::uintptr_t add_allocation(void* storage, std::size_t bytes, bool is_from_pool) {
  allocations.push_back(
      {reinterpret_cast<std::uintptr_t>(storage) | device_bit, bytes, is_from_pool});
  return allocations.back().address;
}

void write_later(std::uint64_t* storage, std::uint64_t word) {
  queued_writes.emplace_back(storage, word);
}

void fail_from_now_on() { status = illegal_address; }

int context_depth() { return depth; }

extern "C" {

int cuPointerGetAttribute(void* value, int attribute, Address address) {
  const Allocation* allocation = allocation_with(address, 1);
  if (allocation == nullptr || (attribute != 1 && attribute != 9)) return invalid_value;
  if (attribute == 1)
    *static_cast<void**>(value) = allocation->is_from_pool ? nullptr : &primary_context;
  if (attribute == 9) *static_cast<int*>(value) = 0;
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDevicePrimaryCtxRetain(void** context, int /*device*/) {
  *context = &primary_context;
  return 0;
}

int cuCtxPushCurrent_v2(void* context) {
  if (context != &primary_context) std::abort();
  ++depth;
  return 0;
}

int cuCtxPopCurrent_v2(void** context) {
  *context = &primary_context;
  --depth;
  return 0;
}

int cuCtxSynchronize() {
  if (depth == 0) std::abort();
  for (const auto& [storage, word] : std::exchange(queued_writes, {})) *storage = word;
  return status;
}

int cuMemcpy(Address to, Address from, std::size_t bytes) {
  if (depth == 0) std::abort();
  if (status == 0) std::memcpy(storage_of(to, bytes), storage_of(from, bytes), bytes);
  return status;
}

}  // extern "C"

}  // namespace kp::test::cuda
