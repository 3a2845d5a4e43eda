#include "view-check/call_stacks.hpp"

#include "base/stack_places.hpp"

namespace kp::view_check {

std::string CallStacks::here() {
  StackFingerprint unused;
  return code_.backtrace(unused);
}

std::vector<std::vector<std::string>> CallStacks::places(std::vector<std::string> stacks) const {
  std::vector<std::vector<std::string>> all =
      places_of_stacks({std::move(stacks), code_.modules()});
  for (std::vector<std::string>& frames : all) {
    for (std::string& frame : frames)
      frame.insert(0, &frame == &frames[0] ? "at " : "called from ");
  }
  return all;
}

ValueType CallStacks::value_type(const std::string& stack) {
  const auto [known, is_new] = types_by_stack_.try_emplace(stack);
  if (is_new) {
    known->second =
        value_type_in_symbol(ask_about_stacks("view-symbol", {{stack}, code_.modules()}).at(0));
  }
  return known->second;
}

}  // namespace kp::view_check
