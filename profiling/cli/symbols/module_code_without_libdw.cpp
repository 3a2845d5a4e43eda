#include "cli/symbols/module_code.hpp"

namespace kp {

std::unique_ptr<ModuleCode> ModuleCode::open(const Module& /*module*/) {
  throw UnreadableModule("this kp was built without libdw, and cannot read");
}

}  // namespace kp
