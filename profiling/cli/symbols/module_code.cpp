#include "cli/symbols/module_code.hpp"

#ifdef KP_LIBDW_FILE

#include <filesystem>
#include <optional>

#include "cli/symbols/debug_info.hpp"
#include "cli/symbols/elf_file.hpp"
#include "cli/symbols/readable_name.hpp"

namespace kp {
namespace {

/// The places in which GDB looks for debug information that was moved to a file of its own.
std::vector<std::string> debug_file_candidates(const Module& module, const std::string& link) {
  const std::string root = "/usr/lib/debug";
  const std::string& id = module.build_id;
  std::vector<std::string> paths;
  if (id.size() > 2 && id.find_first_not_of("0123456789abcdef") == std::string::npos)
    paths.push_back(root + "/.build-id/" + id.substr(0, 2) + '/' + id.substr(2) + ".debug");
  if (link.empty()) return paths;
  std::error_code ignored;
  const std::string folder = std::filesystem::canonical(module.path, ignored).parent_path();
  for (const std::string& place : {folder, folder + "/.debug", root + folder})
    paths.push_back(place + '/' + link);
  return paths;
}

/// libdwfl would find the files for us, but it may ask a debuginfod server, and hang on a cluster.
class ElfModuleCode final : public ModuleCode {
 public:
  explicit ElfModuleCode(const Module& module) : file_(ElfFile::open(module.path)) {
    const bool is_other_build = file_ && file_->identity() != module.build_id;
    const std::string link = file_ ? file_->debug_link() : "";
    if (is_other_build) file_.reset();
    for (const std::string& path : debug_file_candidates(module, link)) {
      debug_file_ = ElfFile::open(path);
      if (debug_file_ && debug_file_->identity() == module.build_id) return;
      debug_file_.reset();
    }
    if (is_other_build) throw UnreadableModule("another build has since replaced");
    if (!file_) throw UnreadableModule("this machine has no readable copy of");
  }

  std::string function_at(std::uint64_t offset) override {
    return readable_name(symbol_at(offset));
  }

  std::vector<SourceLine> frames_at(std::uint64_t offset) override {
    std::vector<SourceLine> frames = debug_info().frames_at(offset);
    // Unlike the debug information of -g1, the symbol has the scopes of a static function too.
    if (std::string function = function_at(offset); !function.empty()) {
      if (frames.empty()) frames.emplace_back();
      frames.back().function = std::move(function);
    }
    return frames;
  }

  std::vector<std::string_view> symbols_at(std::uint64_t offset) override {
    std::vector<std::string_view> symbols = debug_info().inlined_symbols_at(offset);
    if (const auto symbol = symbol_at(offset); !symbol.empty()) symbols.push_back(symbol);
    return symbols;
  }

 private:
  std::string_view symbol_at(std::uint64_t offset) {
    const std::string_view symbol = debug_file_ ? debug_file_->symbol_at(offset) : "";
    return symbol.empty() && file_ ? file_->symbol_at(offset) : symbol;
  }

  DebugInfo& debug_info() {
    if (!debug_info_) debug_info_.emplace((debug_file_ ? debug_file_ : file_)->elf());
    return *debug_info_;
  }

  std::unique_ptr<ElfFile> file_;
  std::unique_ptr<ElfFile> debug_file_;
  std::optional<DebugInfo> debug_info_;
};

}  // namespace

std::unique_ptr<ModuleCode> ModuleCode::open(const Module& module) {
  return std::make_unique<ElfModuleCode>(module);
}

}  // namespace kp

#else

std::unique_ptr<kp::ModuleCode> kp::ModuleCode::open(const Module& /*module*/) {
  throw UnreadableModule("this kp was built without libdw, and cannot read");
}

#endif
