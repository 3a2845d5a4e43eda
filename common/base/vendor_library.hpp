#pragma once

#include <string>
#include <vector>

#include "base/setting_table.hpp"
#include "kp/api.hpp"

namespace kp {

/// A library that is opened at run time, so that a tool loads without it. It is never closed.
class KP_API VendorLibrary {
 public:
  /// As a candidate: whatever the application has loaded already.
  static constexpr const char* in_process = "";

  /// Opens the file that `choice` names, or else the first candidate that has any of `symbols`.
  /// Throws a message for the user if there is none.
  VendorLibrary(const std::string& name, const Setting& choice, std::vector<std::string> candidates,
                const std::vector<const char*>& symbols);

  bool has(const char* symbol) const;

  /// Throws if it is missing.
  template <class Function>
  Function* function(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

 private:
  void* address_of(const char* symbol) const;

  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace kp
