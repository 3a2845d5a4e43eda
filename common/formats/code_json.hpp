// The parts of a profile's file that tell of the program's code.
#pragma once

#include "formats/json_input.hpp"
#include "formats/shared_json.hpp"
#include "model/code.hpp"

namespace kp {

/// Rows of the lists `modules` and `source_lines`.
JsonValue module_item(const std::pair<const std::string, Module>& entry);
JsonValue source_lines_item(const std::pair<const std::string, std::vector<SourceLine>>& entry);
/// Gives a node or a View the key `sites`, if there are any.
void add_sites(JsonValue& item, const Sites& sites);

/// `profile`, which is the text of a file that holds the lines `before`, with `after` in their
/// place.
std::string with_source_lines(std::string_view profile, const SourceLines& before,
                              const SourceLines& after);

/// Both give an empty result if the keys are missing.
CodeTable read_code_table(const json_input::Json& document);
Sites read_sites(const json_input::Json& item);

}  // namespace kp
