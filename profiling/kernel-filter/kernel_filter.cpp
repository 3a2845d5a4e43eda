#include <optional>
#include <stdexcept>

#include "base/settings.hpp"
#include "base/text/escape.hpp"
#include "core/roles.hpp"
#include "kernel-filter/patterns.hpp"
#include "kp/output.hpp"
#include "tool-support/builtin_tool.hpp"
#include "tool-support/per_label.hpp"

namespace kp {
namespace {

std::string filter_rule() { return std::string(60, '=') + '\n'; }

/// Prints the banner lines that come after those of the filtered tools.
class FilterFooter : public Tool {
 public:
  void start(const Startup& /*startup*/) override { print_banner(filter_rule()); }
  void finish() override {
    print_banner(filter_rule() + "KokkosP: Kernel filtering library, finalized.\n" + filter_rule());
  }
};

class KernelFilter : public Selector {
 public:
  KernelFilter() {
    if (!path_) return;
    try {
      patterns_.emplace(*path_);
    } catch (const std::runtime_error& error) {
      warn("cannot read the filter file " + *path_ + ": " + error.what() + "; every kernel passes");
    }
  }

  bool ends_list() const override { return !path_ || (patterns_ && patterns_->lines().empty()); }
  Tool* closer() override { return &footer_; }

  void start(const Startup& /*startup*/) override {
    std::string text = filter_rule();
    if (ends_list()) {
      text += "KokkosP: No kernel filtering data provided, disabled from this tool onwards\n";
    } else if (patterns_) {
      text += "KokkosP: Filter File: " + printable(*path_) + '\n' + filter_rule();
      for (const std::string& line : patterns_->lines()) {
        text += "KokkosP: Filter [" + printable(line) + "]\n";
      }
      text += "KokkosP: Kernel Filtering is enabled\n";
      if (!next_entry.empty()) {
        text += "KokkosP: Next library to call: " + printable(next_entry) +
                "\nKokkosP: Loading child library ..\n";
      }
    }
    print_banner(text);
  }

  bool admits(const Span& kernel) override {
    if (!patterns_) return true;
    if (kernel.label_id == Span::no_label_id) return patterns_->match(kernel.label);
    std::atomic<Verdict>& verdict = verdicts_[kernel.label_id];
    if (verdict == Verdict::unknown) {
      verdict = patterns_->match(kernel.label) ? Verdict::passes : Verdict::fails;
    }
    return verdict == Verdict::passes;
  }

 private:
  enum class Verdict : std::uint8_t { unknown, passes, fails };

  std::optional<std::string> path_ = read_text(setting::filter_file);
  std::optional<Patterns> patterns_;
  PerLabel<Verdict> verdicts_;
  FilterFooter footer_;
};

}  // namespace
}  // namespace kp

KP_DEFINE_BUILTIN_TOOL(
    kp::KernelFilter, "kernel-filter",
    "Lets the tools after it see only the kernels whose label matches a pattern.");
