#pragma once

#include <string>
#include <string_view>

namespace kp {

/// A function's symbol can demangle to thousands of characters. This gives only its scopes and its
/// name, such as `hydro::Hydro::Fluxes`: no return type, template arguments or parameters, and no
/// suffix such as `.cold`.
std::string readable_name(std::string_view symbol);

}  // namespace kp
