#include "base/vendor_library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <stdexcept>

#include "base/settings.hpp"

namespace kp {

VendorLibrary::VendorLibrary(const std::string& name, const Setting& choice,
                             std::vector<std::string> candidates,
                             const std::vector<const char*>& symbols)
    : name_(name) {
  if (const auto file = read_text(choice)) candidates = {*file};
  std::string first_cause;
  for (const std::string& file : candidates) {
    handle_ = dlopen(file.empty() ? nullptr : file.c_str(), RTLD_NOW | RTLD_LOCAL);
    const std::string cause = handle_ == nullptr ? dlerror() : file + " has no " + symbols.front();
    if (handle_ != nullptr && std::any_of(symbols.begin(), symbols.end(),
                                          [&](const char* symbol) { return has(symbol); })) {
      return;
    }
    if (first_cause.empty() && !file.empty()) first_cause = cause;
  }
  throw std::runtime_error("no usable " + name + " library was found (" + first_cause + "); set " +
                           choice.variable + " to its path");
}

bool VendorLibrary::has(const char* symbol) const { return dlsym(handle_, symbol) != nullptr; }

void* VendorLibrary::address_of(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) throw std::runtime_error("the " + name_ + " library has no " + symbol);
  return address;
}

}  // namespace kp
