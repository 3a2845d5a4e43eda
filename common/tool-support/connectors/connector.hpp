#pragma once

#include <string_view>

#include "kp/tool.hpp"

namespace kp {

/// The base of the tools that pass events to a vendor's library. Kokkos may be finalized during the
/// process's exit, after that library has been destroyed, so this class tracks whether it is alive.
class Connector : public Tool {
 public:
  void start(const Startup& startup) final;
  void finish() final;

 protected:
  /// The tool's names in its first and its last banner. Both must be string literals.
  Connector(std::string_view first_title, std::string_view last_title)
      : first_title_(first_title), last_title_(last_title) {}

  /// False once the process is so far into its exit that the library may have been destroyed.
  static bool vendor_is_alive();

  virtual void tell_start() {}
  /// Called only while the vendor's library is alive.
  virtual void tell_finish() {}

 private:
  std::string_view first_title_;
  std::string_view last_title_;
};

}  // namespace kp
