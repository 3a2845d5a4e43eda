#include "cli/symbols/resolve.hpp"

#include <algorithm>

#include "base/text/escape.hpp"
#include "base/text/strings.hpp"
#include "kokkos/view_storage.hpp"

namespace kp {
namespace {

/// The user's own, and up to three wrappers inside it.
constexpr std::size_t frames_stored = 4;

bool starts_with_one_of(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return starts_with(text, prefix); });
}

/// These need not be read, so it does not matter that they are stripped, or differ on this machine.
bool is_kokkos_or_runtime(const Module& module) {
  const std::string_view name = file_name_of(module.path);
  return (starts_with(name, "lib") &&
          (contains(name, "kokkoscore.") || contains(name, "kokkoscontainers."))) ||
         starts_with_one_of(name, {"libc.so", "libc-2.", "libpthread", "libstdc++.", "libc++.",
                                   "libgomp.", "libomp.", "libiomp5.", "ld-linux", "ld-2."});
}

/// A template that is instantiated for a lambda has no linkage name, and so no namespace. Then only
/// its file shows whose it is.
bool is_kokkos_or_glue(const SourceLine& frame) {
  return starts_with_one_of(frame.function, {"Kokkos::", "kokkosp_", "std::", "__gnu_cxx::"}) ||
         starts_with_one_of(file_name_of(frame.file), {"Kokkos_", "KokkosExp_"}) ||
         contains(frame.file, "/include/c++/") || frame.function == "_start";
}

void add_users_frames(const std::vector<SourceLine>& at_offset, std::uint64_t offset,
                      std::vector<SourceLine>& frames) {
  for (const SourceLine& frame : at_offset) {
    if (frames.size() == frames_stored || is_kokkos_or_glue(frame)) continue;
    const bool has_line = frame.line > 0 && !frame.file.empty();
    frames.push_back(has_line ? frame : SourceLine{frame.function, "", 0, offset});
  }
}

std::string listed(const std::set<std::string>& paths) {
  constexpr std::size_t most_named = 3;
  std::string text;
  std::size_t named = 0;
  for (const std::string& path : paths) {
    if (++named > most_named)
      return text + " and " + std::to_string(paths.size() - most_named) + " more";
    text += (text.empty() ? "" : ", ") + printable(path);
  }
  return text;
}

}  // namespace

std::vector<std::string> resolve_lines(Measurements& profile) {
  LineResolver resolver;
  resolver.resolve(profile);
  return resolver.problems();
}

void LineResolver::resolve(Measurements& profile) {
  CodeTable& code = profile.code;
  std::set<std::string_view> tried;
  const auto is_new = [&](const std::string& stack) {
    return code.lines.count(stack) == 0 && tried.insert(stack).second;
  };
  const auto resolve_sites = [&](const Sites& sites) {
    for (const Sites::Site& site : sites.all()) {
      if (!is_new(site.stack)) continue;
      if (auto frames = users_frames(code, site.stack)) code.lines[site.stack] = std::move(*frames);
    }
  };
  for (const CallNode& node : profile.tree) {
    resolve_sites(node.sites);
    if (node.kind != Kind::function || !is_new(node.label)) continue;
    // Reading the debug information of every function would take seconds.
    const bool may_get_advice = node.timing.seconds >= 0.05 * profile.seconds;
    if (SourceLine start = sampled_function(code, node.label, may_get_advice);
        !start.function.empty())
      code.lines[node.label] = {std::move(start)};
  }
  for (const auto& [name, use] : profile.views) resolve_sites(use.sites);
}

std::vector<std::string> LineResolver::problems() const {
  std::vector<std::string> sentences;
  sentences.reserve(paths_by_problem_.size());
  for (const auto& [problem, paths] : paths_by_problem_) {
    sentences.push_back("Source lines or function names are missing, since " + problem + ' ' +
                        listed(paths) + '.');
  }
  return sentences;
}

LineResolver::OpenedModule& LineResolver::opened(const Module& module) {
  const auto [entry, is_new] = modules_.try_emplace({module.path, module.build_id});
  try {
    if (is_new) entry->second.code = ModuleCode::open(module);
  } catch (const UnreadableModule& error) {
    entry->second.problem = error.what();
  }
  return entry->second;
}

// A frame that cannot be read ends the search. It may be the user's, and then its caller would be
// the wrong place.
std::optional<std::vector<SourceLine>> LineResolver::users_frames(const CodeTable& code,
                                                                  const std::string& stack) {
  const std::vector<CodeAddress> addresses = decode_stack(stack);
  if (addresses.empty()) return std::nullopt;
  std::vector<SourceLine> frames;
  for (const CodeAddress& address : addresses) {
    const auto module = code.modules.find(address.module);
    if (module == code.modules.end()) return std::nullopt;
    if (is_kokkos_or_runtime(module->second)) continue;
    OpenedModule& file = opened(module->second);
    const auto [known, is_new] = file.frames_by_offset.try_emplace(address.offset);
    if (is_new && file.code) known->second = file.code->frames_at(address.offset);
    if (known->second.empty()) {
      if (!frames.empty()) break;
      const std::string problem = file.code ? "the symbols were stripped from" : file.problem;
      paths_by_problem_[problem].insert(module->second.path);
      return std::nullopt;
    }
    add_users_frames(known->second, address.offset, frames);
    if (frames.size() == frames_stored) break;
  }
  return frames;
}

std::string LineResolver::view_symbol(const CodeTable& code, const std::string& stack) {
  for (const CodeAddress& address : decode_stack(stack)) {
    const auto module = code.modules.find(address.module);
    if (module == code.modules.end()) break;
    if (is_kokkos_or_runtime(module->second)) continue;
    const OpenedModule& file = opened(module->second);
    if (!file.code) break;
    for (const std::string_view symbol : file.code->symbols_at(address.offset)) {
      if (value_type_in_symbol(symbol) != ValueType::unknown) return std::string(symbol);
    }
  }
  return {};
}

SourceLine LineResolver::sampled_function(const CodeTable& code, const std::string& label,
                                          bool with_line) {
  const std::vector<CodeAddress> addresses = decode_stack(label);
  if (addresses.size() != 1) return {};
  const auto module = code.modules.find(addresses[0].module);
  // The kernel's vDSO has a name, but no file.
  if (module == code.modules.end() || !starts_with(module->second.path, "/")) return {};
  const OpenedModule& file = opened(module->second);
  if (!file.code) {
    paths_by_problem_[file.problem].insert(module->second.path);
    return {};
  }
  SourceLine start{file.code->function_at(addresses[0].offset), "", 0};
  const auto frames =
      with_line ? file.code->frames_at(addresses[0].offset) : std::vector<SourceLine>{};
  if (frames.empty() || frames.back().line == 0) return start;
  return {start.function, frames.back().file, frames.back().line};
}

}  // namespace kp
