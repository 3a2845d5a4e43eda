#include "cli/analysis/short_names.hpp"

#include <optional>
#include <vector>

#include "base/text/strings.hpp"

namespace kp {
namespace {

/// What stands between a pair of brackets.
struct Arguments {
  std::vector<std::string_view> list;  ///< Never empty.
  std::size_t end = 0;                 ///< Just after the closing bracket.
};

/// Of the first bracket from `start` on. Nothing if that is never closed.
std::optional<Arguments> arguments_after(std::string_view text, std::size_t start) {
  Arguments arguments;
  int depth = 0;
  for (std::size_t index = text.find_first_of("<(", start); index < text.size(); ++index) {
    const int before = depth;
    depth += nesting_change(text[index]);
    if (before == 0) start = index + 1;
    if (depth == 0 || (depth == 1 && text[index] == ',')) {
      arguments.list.push_back(trimmed(text.substr(start, index - start)));
      start = arguments.end = index + 1;
    }
    if (depth == 0) return arguments;
  }
  return std::nullopt;
}

/// A graph's kernel raises no event, and so has the name of the GPU's function:
/// `void cuda_parallel_launch_local_memory<ParallelFor<Functor, Policy, Cuda> >(...)`.
std::string without_launch_function(const std::string& name) {
  const auto launch = arguments_after(name, name.find("_parallel_launch_"));
  const auto driver = launch ? arguments_after(launch->list.front(), 0) : std::nullopt;
  return driver ? std::string(driver->list.front()) : name;
}

/// The functor is the first argument of a reduction's wrapper. A work tag may follow the wrapper.
std::string without_reduction_wrapper(const std::string& name, std::string_view wrapper) {
  const auto arguments = arguments_after(name, name.find(wrapper));
  return arguments ? std::string(arguments->list.front()) + name.substr(arguments->end) : name;
}

/// From a function's address as a template argument: `&f`, `f`, or `&(void f<int>(int) const)`.
std::string_view function_in(std::string_view address) {
  if (starts_with(address, "&")) address.remove_prefix(1);
  const auto whole = starts_with(address, "(") ? arguments_after(address, 0) : std::nullopt;
  if (!whole || whole->end != address.size()) return address;

  const std::string_view signature = whole->list.front();
  std::size_t after_blank = 0;  // Of the last blank outside brackets, which ends a return type.
  std::string_view function = signature;
  int depth = 0;
  for (std::size_t index = 0; index < signature.size();
       depth += nesting_change(signature[index++])) {
    if (depth == 0 && signature[index] == ' ') after_blank = index + 1;
    if (depth == 0 && signature[index] == '(')
      function = signature.substr(after_blank, index - after_blank);
  }
  return function;
}

/// nvcc's is `wrapper<..., __nv_dl_tag<Signature, &function, 2u>, ...>`. With a trailing return
/// type, the tag has another name and that type before the number.
std::string without_lambda_wrapper(const std::string& name, std::string_view wrapper) {
  const std::size_t start = name.find(wrapper);
  const auto arguments = arguments_after(name, start);
  if (!arguments) return name;
  for (const std::string_view argument : arguments->list) {
    const auto tag =
        starts_with(argument, "__nv_dl_") ? arguments_after(argument, 0) : std::nullopt;
    if (!tag || tag->list.size() < 3) continue;
    const std::string_view number =
        tag->list.back().substr(0, tag->list.back().find_first_of("uU"));
    return name.substr(0, start)
        .append(function_in(tag->list[1]))
        .append("::{lambda#")
        .append(number)
        .append("}")
        .append(name, arguments->end);
  }
  return name;
}

}  // namespace

std::string functor_name(std::string name) {
  name = without_launch_function(name);
  for (const char* wrapper : {"CombinedFunctorReducer<", "CombinedReductionFunctorWrapper<"})
    name = without_reduction_wrapper(name, wrapper);
  for (const char* wrapper : {"__nv_hdl_wrapper_t<", "__nv_dl_wrapper_t<"})
    name = without_lambda_wrapper(name, wrapper);
  return name;
}

}  // namespace kp
