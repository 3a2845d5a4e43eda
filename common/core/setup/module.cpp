#include "core/setup/module.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "core/setup/build_id.hpp"

namespace kp {

std::filesystem::path module_path(const std::string& name) {
  Dl_info core{};
  dladdr(reinterpret_cast<void*>(module_path), &core);
  return std::filesystem::canonical(core.dli_fname).parent_path() / "kp" / (name + ".so");
}

void* module_function(const std::string& name, const char* function) {
  const std::filesystem::path file = module_path(name);
  if (!std::filesystem::exists(file))
    throw std::runtime_error("this build of kp lacks its module " + file.string());
  void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) throw std::runtime_error(dlerror());
  const auto* build_id = static_cast<const char* const*>(dlsym(module, "kp_build_id"));
  if (build_id == nullptr || std::string_view(*build_id) != kp_build_id)
    throw std::runtime_error("cannot use " + file.string() + ": " + other_build_cause);
  void* address = dlsym(module, function);
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

}  // namespace kp
