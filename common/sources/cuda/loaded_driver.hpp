#pragma once

#include <dlfcn.h>

#include <vector>

namespace kp {

/// CUDA's driver, if the process has loaded it. This needs none of CUDA's headers.
class LoadedDriver {
 public:
  LoadedDriver() {
    if (library_ == nullptr) dlerror();  // The application must not find our error there.
  }

  /// Whether the function exists, and has succeeded.
  template <class Function, class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    void* function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    if (function == nullptr) dlerror();
    return function != nullptr && reinterpret_cast<Function*>(function)(arguments...) == 0;
  }

  /// Their handles, by CUDA's number. This makes no context.
  std::vector<int> devices() const {
    int count = 0;
    call<int(int*)>("cuDeviceGetCount", &count);
    std::vector<int> handles(static_cast<std::size_t>(count));
    for (int number = 0; number < count; ++number)
      call<int(int*, int)>("cuDeviceGet", &handles[static_cast<std::size_t>(number)], number);
    return handles;
  }

 private:
  void* library_ = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
};

}  // namespace kp
