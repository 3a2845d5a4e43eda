#include <nlohmann/json.hpp>

#include "base/text/escape.hpp"

namespace kp {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace kp
