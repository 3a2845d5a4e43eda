#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kp/abi.hpp"
#include "support/sandbox.hpp"

namespace kp::test {

constexpr std::uint32_t serial_device = 0x00000001;
constexpr std::uint32_t openmp_device = 0x01000001;
constexpr std::uint32_t cuda_device = 0x02000001;

struct MockOptions {
  /// Each raises its own pair of events in a global fence. The first is the default.
  std::vector<std::uint32_t> devices{serial_device};
  std::string default_device = "Serial";
  std::vector<std::string> arguments{"./app"};
  /// If false, as for callbacks set after `Kokkos::initialize`: no init, settings or interface.
  bool initializes_tool = true;
  bool provides_fence = true;

  static MockOptions gpu() { return {{cuda_device, serial_device}, "Cuda"}; }
  static MockOptions with_arguments(std::vector<std::string> words) {
    return {{serial_device}, "Serial", std::move(words)};
  }
  /// Makes space-time-stack show every row.
  static MockOptions no_threshold() { return with_arguments({"./app", "0"}); }
};

/// Does to a tool what Kokkos 4.6 does, including the fences and their events. Where the real one
/// would hang, this one aborts. A process can have only one.
class MockKokkos {
 public:
  using Body = std::function<void()>;

  /// Opens the first entry of the list in the environment. With an empty list, it has no tool.
  explicit MockKokkos(MockOptions options = {});

  void initialize();
  void finalize() const;

  /// A whole launch, by default on the default device. An exception from `body` skips the end.
  void parallel_for(const std::string& label, const Body& body = {},
                    std::uint32_t device = 0) const;
  void parallel_reduce(const std::string& label, const Body& body = {}) const;
  void parallel_scan(const std::string& label, const Body& body = {}) const;
  void single(const std::string& label, const Body& body = {}) const;
  /// The halves of an asynchronous `parallel_for`.
  std::uint64_t begin_for(const std::string& label) const;
  void end_for(std::uint64_t id) const;

  void push(const std::string& label) const;
  void pop() const;
  void region(const std::string& label, const Body& body = {}) const;

  /// Creates one and starts it. Returns its id.
  std::uint32_t start_section(const std::string& label) const;

  /// The application's global fence.
  void fence(const std::string& label) const;

  void allocate(const std::string& label, std::uintptr_t address, std::uint64_t bytes,
                const std::string& space = "Host") const;
  void free(const std::string& label, std::uintptr_t address, std::uint64_t bytes,
            const std::string& space = "Host") const;

  void begin_copy(const std::string& to, const std::string& from, std::uint64_t bytes,
                  const std::string& to_space = "Host",
                  const std::string& from_space = "Host") const;
  /// A whole copy within `Host`.
  void copy(const std::string& to, const std::string& from, std::uint64_t bytes,
            const Body& body = {}) const;

  /// The tool's own entry points, for all other events. Those that it lacks do nothing.
  abi::Callbacks tool;

 private:
  using Begin = void (*)(const char*, std::uint32_t, std::uint64_t*);
  using End = void (*)(std::uint64_t);

  void launch(Begin begin, End end, const std::string& label, const Body& body,
              std::uint32_t device) const;
  void fence_for_tool() const;

  MockOptions options_;
  bool requires_global_fencing_ = true;
};

abi::SpaceHandle space_handle(const std::string& name);
const void* pointer_to(std::uintptr_t address);
void sleep_ms(int milliseconds);

using Application = std::function<void(MockKokkos&)>;

/// A process that has run an application on the mock, and the folder in which it ran.
struct MockRun : Outcome {
  /// Calls `application` between `initialize` and `finalize`. `list` is for `KOKKOS_TOOLS_LIBS`.
  MockRun(const std::string& list, const Application& application, Environment environment = {},
          const MockOptions& options = {});

  Sandbox folder;
  int tool_fences = 0;  ///< Calls of the fence function that Kokkos provides.
};

}  // namespace kp::test
