#include "support/mock_kokkos.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "kokkos/back_ends.hpp"

namespace kp::test {
namespace {

// The fence function has no context, and may be called after `main`.
const MockKokkos* the_mock = nullptr;
std::atomic<int>* tool_fence_count = nullptr;
/// Host kernel bodies and allocations in progress on this thread, which hold Kokkos's mutex.
thread_local int mutex_holders = 0;

struct HoldMutex {
  explicit HoldMutex(bool holds = true) : count(holds ? 1 : 0) { mutex_holders += count; }
  ~HoldMutex() { mutex_holders -= count; }
  HoldMutex(const HoldMutex&) = delete;
  HoldMutex& operator=(const HoldMutex&) = delete;

  int count;
};

[[noreturn]] void die(const char* message) {
  std::fprintf(stderr, "mock Kokkos: %s\n", message);
  std::abort();
}

void tool_invoked_fence(std::uint32_t /*device*/) {
  if (tool_fence_count != nullptr) ++*tool_fence_count;
  the_mock->fence("Kokkos::Tools::Experimental::Impl::tool_invoked_fence: Tool Requested Fence");
}

template <class... Parameters>
void look_up(void* library, const char* symbol, void (*&callback)(Parameters...)) {
  callback = library != nullptr ? reinterpret_cast<void (*)(Parameters...)>(dlsym(library, symbol))
                                : nullptr;
  if (callback == nullptr) callback = [](Parameters...) {};
}

}  // namespace

MockKokkos::MockKokkos(MockOptions options) : options_(std::move(options)) {
  the_mock = this;
  const char* list = std::getenv("KOKKOS_TOOLS_LIBS");
  if (list == nullptr) list = std::getenv("KOKKOS_PROFILE_LIBRARY");
  if (list == nullptr) die("no tool is set");
  const std::string first(list, std::strcspn(list, ";"));
  void* library = first.empty() ? nullptr : dlopen(first.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr && !first.empty()) die(dlerror());
#define KP_MOCK_LOOK_UP(name, parameters, arguments) look_up(library, "kokkosp_" #name, tool.name);
  KP_ABI_CALLBACKS(KP_MOCK_LOOK_UP)
#undef KP_MOCK_LOOK_UP
}

void MockKokkos::initialize() {
  if (!options_.initializes_tool) return;
  tool.init_library(0, 20240906, 0, nullptr);
  abi::ToolSettings settings{true, {}};
  tool.request_tool_settings(1, &settings);
  requires_global_fencing_ = settings.requires_global_fencing;
  if (options_.provides_fence) tool.provide_tool_programming_interface(1, {tool_invoked_fence, {}});
  for (int call = 0; call < 2; ++call) {
    std::vector<std::string> words = options_.arguments;
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t index = 0; index < words.size(); ++index)
      pointers[index] = words[index].data();
    tool.parse_args(static_cast<int>(words.size()), pointers.data());
  }
  tool.declare_metadata("Default Device", options_.default_device.c_str());
  tool.declare_metadata("Kokkos Version", "4.6.1");
}

void MockKokkos::finalize() const { tool.finalize_library(); }

void MockKokkos::fence_for_tool() const {
  if (requires_global_fencing_) {
    fence("Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence");
  }
}

void MockKokkos::fence(const std::string& label) const {
  if (mutex_holders > 0) die("this fence would hang");
  for (const std::uint32_t device : options_.devices) {
    std::uint64_t id = 0;
    tool.begin_fence(std::string(label).c_str(), device & 0xff000000U, &id);
    tool.end_fence(id);
  }
}

void MockKokkos::launch(Begin begin, End end, const std::string& label, const Body& body,
                        std::uint32_t device) const {
  if (device == 0) device = options_.devices.front();
  std::uint64_t id = 0;
  fence_for_tool();
  begin(std::string(label).c_str(), device, &id);  // A temporary, as Kokkos's labels often are.
  if (body) {
    const HoldMutex hold(is_host_device(device));
    body();
  }
  fence_for_tool();
  end(id);
}

void MockKokkos::parallel_for(const std::string& label, const Body& body,
                              std::uint32_t device) const {
  launch(tool.begin_parallel_for, tool.end_parallel_for, label, body, device);
}

void MockKokkos::parallel_reduce(const std::string& label, const Body& body) const {
  launch(tool.begin_parallel_reduce, tool.end_parallel_reduce, label, body, 0);
}

void MockKokkos::parallel_scan(const std::string& label, const Body& body) const {
  launch(tool.begin_parallel_scan, tool.end_parallel_scan, label, body, 0);
}

void MockKokkos::single(const std::string& label, const Body& body) const {
  launch(tool.begin_single, tool.end_single, label, body, 0);
}

std::uint64_t MockKokkos::begin_for(const std::string& label) const {
  std::uint64_t id = 0;
  fence_for_tool();
  tool.begin_parallel_for(label.c_str(), options_.devices.front(), &id);
  return id;
}

void MockKokkos::end_for(std::uint64_t id) const {
  fence_for_tool();
  tool.end_parallel_for(id);
}

void MockKokkos::push(const std::string& label) const {
  fence_for_tool();
  tool.push_profile_region(std::string(label).c_str());
}

void MockKokkos::pop() const {
  fence_for_tool();
  tool.pop_profile_region();
}

void MockKokkos::region(const std::string& label, const Body& body) const {
  push(label);
  if (body) body();
  pop();
}

std::uint32_t MockKokkos::start_section(const std::string& label) const {
  std::uint32_t id = 0xdeadbeef;  // The tool must set it.
  tool.create_profile_section(label.c_str(), &id);
  tool.start_profile_section(id);
  return id;
}

void MockKokkos::allocate(const std::string& label, std::uintptr_t address, std::uint64_t bytes,
                          const std::string& space) const {
  const HoldMutex hold;
  tool.allocate_data(space_handle(space), label.c_str(), pointer_to(address), bytes);
}

void MockKokkos::free(const std::string& label, std::uintptr_t address, std::uint64_t bytes,
                      const std::string& space) const {
  const HoldMutex hold;
  tool.deallocate_data(space_handle(space), label.c_str(), pointer_to(address), bytes);
}

void MockKokkos::begin_copy(const std::string& to, const std::string& from, std::uint64_t bytes,
                            const std::string& to_space, const std::string& from_space) const {
  tool.begin_deep_copy(space_handle(to_space), to.c_str(), pointer_to(0xa000),
                       space_handle(from_space), from.c_str(), pointer_to(0xb000), bytes);
}

void MockKokkos::copy(const std::string& to, const std::string& from, std::uint64_t bytes,
                      const Body& body) const {
  begin_copy(to, from, bytes);
  if (body) body();
  tool.end_deep_copy();
}

abi::SpaceHandle space_handle(const std::string& name) {
  abi::SpaceHandle handle{};
  name.copy(handle.name.data(), handle.name.size() - 1);
  handle.name.back() = '?';  // Kokkos leaves this byte uninitialized.
  return handle;
}

const void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<const void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

void sleep_ms(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

MockRun::MockRun(const std::string& list, const Application& application, Environment environment,
                 const MockOptions& options) {
  void* shared_with_child = mmap(nullptr, sizeof *tool_fence_count, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  tool_fence_count = new (shared_with_child) std::atomic<int>(0);
  environment["KOKKOS_TOOLS_LIBS"] = list;
  // The mock's GPU is not one that this machine's CUPTI could time.
  if (environment.count("KOKKOS_TOOLS_CUPTI_LIBRARY") == 0)
    environment["KOKKOS_TOOLS_DEVICE_TIMING"] = "off";
  Outcome::operator=(folder.fork(environment, [&] {
    MockKokkos kokkos(options);
    kokkos.initialize();
    application(kokkos);
    kokkos.finalize();
  }));
  tool_fences = *tool_fence_count;
  tool_fence_count = nullptr;
  munmap(shared_with_child, sizeof *tool_fence_count);
}

}  // namespace kp::test
