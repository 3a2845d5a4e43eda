#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kp::tuning {

/// What a result depends on beside the kernel: the last three parts of a key.
class Machine {
 public:
  /// Kokkos's metadata, which comes before any kernel.
  void notice(std::string_view key, std::string_view value);

  const std::string& default_back_end() const { return default_back_end_; }
  static std::string back_end_of(std::uint32_t device);

  /// For when Kokkos asks, which does not say. 0 if it is unknown, or does not apply.
  static std::int64_t threads(std::string_view back_end);

  /// The processor's name, and for a GPU's back end the `device` or else its architecture.
  std::string hardware(std::string_view back_end, std::string_view device = {}) const;

 private:
  std::string default_back_end_ = "unknown";
  std::string gpu_architecture_ = "unknown GPU";
};

}  // namespace kp::tuning
