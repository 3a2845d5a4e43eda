#pragma once

#include <string>

#include "formats/shared_json.hpp"

namespace kp {

enum class JsonLayout : std::uint8_t { indented, one_line };

/// In ASCII, since a terminal also obeys some controls beyond it. Bytes that are not UTF-8 become
/// U+FFFD.
inline std::string json_text(const JsonValue& document, JsonLayout layout = JsonLayout::indented) {
  return document.dump(layout == JsonLayout::indented ? 1 : -1, ' ', true,
                       JsonValue::error_handler_t::replace) +
         '\n';
}

}  // namespace kp
