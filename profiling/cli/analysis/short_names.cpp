#include "cli/analysis/short_names.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "kokkos/kokkos_labels.hpp"

namespace kp {
namespace {

constexpr std::string_view ellipsis = "...";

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
    return formatted("{}{}::{{lambda#{}}}{}", name.substr(0, start), function_in(tag->list[1]),
                     number, name.substr(arguments->end));
  }
  return name;
}

/// Kokkos and nvcc wrap the user's functor in templates of their own, and an unlabelled kernel is
/// named after the outermost. This takes them off. A CUDA lambda becomes `function::{lambda#2}`,
/// which is the second one in that function. Any other name stays as it is.
std::string functor_name(std::string name) {
  name = without_launch_function(name);
  for (const char* wrapper : {"CombinedFunctorReducer<", "CombinedReductionFunctorWrapper<"})
    name = without_reduction_wrapper(name, wrapper);
  for (const char* wrapper : {"__nv_hdl_wrapper_t<", "__nv_dl_wrapper_t<"})
    name = without_lambda_wrapper(name, wrapper);
  return name;
}

/// With what is nested deeper than `kept` levels of brackets replaced by an ellipsis.
std::string without_deep_arguments(std::string_view name, int kept) {
  std::string result;
  int depth = 0;
  for (std::size_t index = 0; index < name.size(); ++index) {
    const int before = std::exchange(depth, std::max(0, depth + nesting_change(name[index])));
    if (std::min(before, depth) <= kept) result += name[index];
    if (before != kept || depth <= kept) continue;
    result += starts_with(name.substr(index + 1), "lambda") ? "lambda" : ellipsis;
  }
  return result;
}

/// Without each `word::`. The function that holds a lambda stays.
std::string without_namespaces(std::string_view name) {
  std::string result;
  for (std::size_t index = 0; index < name.size(); ++index) {
    const std::string_view rest = name.substr(index);
    if (result.empty() || !is_word_byte(result.back()) || !starts_with(rest, "::") ||
        starts_with(rest, "::{lambda")) {
      result += name[index];
      continue;
    }
    while (!result.empty() && is_word_byte(result.back())) result.pop_back();
    ++index;
  }
  return result;
}

/// Cuts fall between UTF-8 characters.
std::size_t character_start(std::string_view text, std::size_t index, int direction) {
  while (index > 0 && index < text.size() && !starts_character(text[index])) {
    index = direction < 0 ? index - 1 : index + 1;
  }
  return index;
}

std::string_view head_of(std::string_view text, std::size_t bytes) {
  return text.substr(0, character_start(text, bytes, -1));
}

std::string without_middle(std::string_view name, std::size_t width) {
  if (name.size() <= width) return std::string(name);
  const std::size_t head = (width - ellipsis.size()) / 2;
  const std::size_t tail = character_start(name, name.size() - (width - ellipsis.size() - head), 1);
  return std::string(head_of(name, head)).append(ellipsis).append(name.substr(tail));
}

/// Kokkos's kernels for a View differ only in the View's name, so that is what must stay.
std::string without_kokkos_words(const std::string& name) {
  const auto kernel = ViewKernel::parse(name);
  if (!kernel) return name;
  return formatted("View {} [{}]", kernel->destroys ? "destruction" : "init", kernel->view);
}

std::string shortened(const std::string& name, std::size_t width) {
  if (name.size() <= width) return name;
  std::string text = functor_name(without_kokkos_words(name));
  const bool has_arguments = contains(name, "<") || contains(name, "{lambda(");
  constexpr std::string_view kernels_return_type = "void ";
  if (starts_with(text, kernels_return_type) && ends_with(text, ")"))
    text.erase(0, kernels_return_type.size());
  if (text.size() > width) text = without_namespaces(text);
  // A work tag says more than its functor, of which there are fewer.
  const std::size_t slash = text.rfind('/');
  const std::string tag =
      slash == std::string::npos ? "" : std::string(ellipsis) + text.substr(slash);
  if (text.size() > width && !tag.empty() && tag.size() <= width)
    return std::string(head_of(text, width - tag.size())) + tag;
  for (int kept = 2; has_arguments && kept >= 0 && text.size() > width; --kept) {
    text = without_deep_arguments(text, kept);
  }
  return without_middle(text, width);
}

/// A short name for `group[index]` that ends in where it differs from the others of the sorted
/// group.
std::string told_apart(const std::vector<std::string_view>& group, std::size_t index,
                       std::size_t width) {
  const std::string_view name = group[index];
  const auto same_bytes = [&](std::string_view other) {
    return static_cast<std::size_t>(
        std::mismatch(name.begin(), name.end(), other.begin(), other.end()).first - name.begin());
  };
  std::size_t start = std::max(index > 0 ? same_bytes(group[index - 1]) : 0,
                               index + 1 < group.size() ? same_bytes(group[index + 1]) : 0);
  const std::size_t end = name.find_first_of(",<>()", start + 1);  // Of the argument that differs.
  const std::size_t room = width / 3;
  const std::size_t earliest = start - std::min(start, room / 2);
  while (start > earliest && is_word_byte(name[start - 1])) --start;
  const std::string_view part = name.substr(0, end).substr(character_start(name, start, -1));
  const std::string hint = " [" + std::string(head_of(part, room)) + ']';
  return shortened(std::string(name), width - hint.size()) + hint;
}

}  // namespace

std::vector<std::string> short_names(const std::vector<std::string>& names, std::size_t width) {
  std::map<std::string_view, std::string> short_by_full;
  std::map<std::string, std::vector<std::string_view>> alike;  // Each list is sorted.
  std::set<std::string> taken;
  for (const std::string_view name : std::set<std::string_view>(names.begin(), names.end())) {
    alike[shortened(std::string(name), width)].push_back(name);
    if (name.size() <= width) taken.emplace(name);
  }

  std::size_t number = 1;
  for (const auto& [text, group] : alike) {
    for (std::size_t index = 0; index < group.size(); ++index) {
      std::string& result = short_by_full[group[index]] = text;
      if (group[index].size() <= width) continue;
      if (group.size() > 1) result = told_apart(group, index, width);
      for (const std::string plain = result; !taken.insert(result).second;) {
        const std::string suffix = " #" + std::to_string(++number);
        result = without_middle(plain, width - suffix.size()) + suffix;
      }
    }
  }

  std::vector<std::string> results;
  results.reserve(names.size());
  for (const std::string& name : names) results.push_back(short_by_full.at(name));
  return results;
}

KernelNames::KernelNames(std::initializer_list<const Summary*> runs) {
  std::vector<std::string> names;
  bool has_long_name = false;
  for (const Summary* run : runs) {
    for (const JobRow& kernel : run->kernels) {
      const bool is_generated =
          kernel.is_type_name || kernel.kind == Kind::external || ViewKernel::parse(kernel.label);
      const bool is_long = kernel.label.size() > width;
      // The labels that fit are listed too, so that no short name is made equal to one of them.
      if (is_generated || !is_long) names.push_back(kernel.label);
      has_long_name = has_long_name || (is_generated && is_long);
    }
  }
  if (!has_long_name) return;
  const std::vector<std::string> shortened = short_names(names, width);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (shortened[index] != names[index]) short_by_full_[names[index]] = shortened[index];
  }
}

}  // namespace kp
