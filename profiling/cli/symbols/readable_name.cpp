#include "cli/symbols/readable_name.hpp"

#include <algorithm>
#include <charconv>

#include "base/text/strings.hpp"
#include "kokkos/names.hpp"

namespace kp {
namespace {

bool skip(std::string_view& text, std::string_view prefix) {
  if (!starts_with(text, prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// The length of the brackets at the start of `text`, with what they hold; 0 if they never close.
/// A template argument may be an expression, whose operands the demangler puts in parentheses.
std::size_t length_of_brackets(std::string_view text) {
  int parentheses = 0;
  int angles = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    const std::string_view rest = text.substr(at);
    if (byte == '(' || byte == '[') {
      ++parentheses;
    } else if (byte == ')' || byte == ']') {
      --parentheses;
    } else if (parentheses > 0) {
      continue;
    } else if (starts_with(rest, "<<") || starts_with(rest, "<=") || starts_with(rest, ">=")) {
      ++at;
    } else if (byte == '>' || (byte == '<' && (at == 0 || text[at - 1] != ')'))) {
      angles += nesting_change(byte);
    }
    if (parentheses == 0 && angles == 0) return at + 1;
  }
  return 0;
}

/// The length of the sign that follows the keyword `operator`, without any template arguments.
std::size_t length_of_operator(std::string_view text) {
  if (starts_with(text, "()")) return 2;
  const std::size_t past_angles = starts_with(text, "<<") ? 2 : starts_with(text, "<") ? 1 : 0;
  return std::min(text.size(), text.find_first_not_of("+-*/%^&|~!=>,[]", past_angles));
}

/// Empty if `text` cannot be taken apart.
std::string scoped_name_in_demangled(std::string_view text) {
  std::string name;
  while (!text.empty()) {
    if (skip(text, "(anonymous namespace)::")) continue;
    if ((name.empty() || name.back() == ':') && skip(text, "operator")) {
      if (starts_with(text, " "))  // A conversion, `new` or `delete`.
        return name.append("operator").append(text.substr(0, text.find_first_of("(<")));
      const std::size_t length = length_of_operator(text);
      name.append("operator").append(text.substr(0, length));
      text.remove_prefix(length);
      skip(text, " ");  // Between `<` and its template arguments.
    } else if (contains("<([", text.substr(0, 1))) {
      const std::size_t length = length_of_brackets(text);
      if (length == 0) return {};
      const bool were_parameters = text.front() == '(';
      text.remove_prefix(length);
      if (!were_parameters) continue;
      for (const char* qualifier : {" const", " volatile", " &&", " &"}) skip(text, qualifier);
    } else if (skip(text, " ")) {
      name.clear();  // That was the return type.
    } else {
      name += text.front();
      text.remove_prefix(1);
    }
  }
  return name;
}

/// The demangler refuses a symbol of over 1024 bytes, which is nothing unusual with Kokkos. The
/// names before its first template arguments are easy to read all the same.
std::string scoped_name_in_mangled(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("_ZL"), text.size()));
  const bool is_scoped = skip(text, "N");
  text.remove_prefix(std::min(text.find_first_not_of("VKRO"), text.size()));
  std::string name = skip(text, "St") ? "std" : "";
  do {
    skip(text, "L");
    std::size_t length = 0;
    const char* start = std::from_chars(text.data(), text.data() + text.size(), length).ptr;
    text.remove_prefix(static_cast<std::size_t>(start - text.data()));
    if (length == 0 || length > text.size()) break;
    if (!starts_with(text, "_GLOBAL__N"))
      name.append(name.empty() ? "" : "::").append(text.substr(0, length));
    text.remove_prefix(length);
  } while (is_scoped);
  return name;
}

}  // namespace

std::string readable_name(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find_first_of(".@", 1));
  if (!starts_with(symbol, "_Z")) return std::string(symbol);
  const std::string demangled = function_name(symbol);
  std::string name = demangled == symbol ? "" : scoped_name_in_demangled(demangled);
  if (name.empty()) name = scoped_name_in_mangled(symbol);
  return name.empty() ? std::string(symbol) : name;
}

}  // namespace kp
