#include "base/stack_places.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <filesystem>

#include "base/settings.hpp"
#include "base/system/helper_program.hpp"
#include "base/system/kept_errno.hpp"
#include "base/text/escape.hpp"
#include "base/text/strings.hpp"

namespace kp {
namespace {

constexpr std::chrono::seconds resolver_patience(20);

std::string resolver_path() {
  Dl_info core{};
  if (dladdr(reinterpret_cast<void*>(resolver_path), &core) == 0) return {};
  std::error_code ignored;
  return std::filesystem::canonical(core.dli_fname, ignored).parent_path() / "kp/resolve-stacks";
}

/// The core's path may be relative, and `dladdr` waits for a thread that hangs inside `dlopen`. So
/// this is found at the start. It is never destroyed, since tools may finish after `main`.
const std::string& resolver_at_start = *new std::string(resolver_path());

std::string addresses_text(std::string_view stack, const std::vector<StackQuery::File>& files) {
  std::string text;
  for (std::string_view frame : split(stack, ' ')) {
    if (!text.empty()) text += ' ';
    if (const std::size_t colon = frame.find(':'); colon != std::string_view::npos) {
      const auto file = std::find_if(files.begin(), files.end(), [&](const auto& known) {
        return known.key == frame.substr(0, colon);
      });
      text += (file == files.end() ? "?" : file->path.substr(file->path.rfind('/') + 1)) + '+';
      frame.remove_prefix(colon + 1);
    }
    text.append("0x").append(frame);
  }
  return printable(text);
}

}  // namespace

std::vector<std::string> ask_about_stacks(std::string_view question, const StackQuery& query) {
  static std::atomic<bool> has_timed_out{false};  // Then each further call would wait as long.
  const KeptErrno kept_errno;
  std::vector<std::string> answers(query.stacks.size());
  const auto is_empty = [](const std::string& stack) { return stack.empty(); };
  if (has_timed_out || std::all_of(query.stacks.begin(), query.stacks.end(), is_empty) ||
      read_switch(setting::passive).value_or(false))
    return answers;

  std::vector<std::string> command{resolver_at_start, std::string(question)};
  for (const StackQuery::File& file : query.files)
    command.insert(command.end(), {file.key, file.path, file.build_id});
  command.emplace_back("--");
  command.insert(command.end(), query.stacks.begin(), query.stacks.end());
  const auto start = std::chrono::steady_clock::now();
  const std::string output = output_of_helper(std::move(command), resolver_patience).value_or("");
  if (std::chrono::steady_clock::now() - start >= resolver_patience) has_timed_out = true;

  // A helper that crashed may have left its last line unfinished.
  std::size_t begin = 0;
  for (std::string& answer : answers) {
    const std::size_t end = output.find('\n', begin);
    if (end == std::string::npos) break;
    answer = output.substr(begin, end - begin);
    begin = end + 1;
  }
  return answers;
}

std::vector<std::vector<std::string>> places_of_stacks(const StackQuery& query) {
  const std::vector<std::string> answers = ask_about_stacks("places", query);
  std::vector<std::vector<std::string>> places(answers.size());
  for (std::size_t index = 0; index < answers.size(); ++index) {
    for (const std::string_view frame : split(answers[index], '\t'))
      places[index].emplace_back(frame);
    if (places[index].empty() && !query.stacks[index].empty())
      places[index].push_back(addresses_text(query.stacks[index], query.files));
  }
  return places;
}

}  // namespace kp
