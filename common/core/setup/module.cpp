#include "core/setup/module.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

namespace kp {

void* module_function(const std::string& name, const char* function) {
  Dl_info core{};
  dladdr(reinterpret_cast<void*>(module_function), &core);
  const auto file =
      std::filesystem::canonical(core.dli_fname).parent_path() / "kp" / (name + ".so");
  if (!std::filesystem::exists(file))
    throw std::runtime_error("this build of kp lacks its module " + file.string());
  void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = module != nullptr ? dlsym(module, function) : nullptr;
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

}  // namespace kp
