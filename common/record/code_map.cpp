#include "record/code_map.hpp"

#include <algorithm>

#include "base/system/kept_errno.hpp"
#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "model/call_tree.hpp"

namespace kp {
namespace {

/// Without inlining, Kokkos has up to 20 frames between `create_mirror_view` and the callback.
constexpr std::size_t frames_kept = 24;
constexpr std::size_t most_frames_of_kp = 12;

/// FNV-1a, since `std::hash` may differ between the builds whose profiles are merged.
std::string key_of(std::string_view build_id) {
  std::uint32_t hash = 0x811c9dc5;
  for (const char byte : build_id) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x01000193;
  return formatted("{:08x}", hash);
}

template <class Function>
bool is_library_with(const LoadedModule& module, Function* function) {
  const auto address = reinterpret_cast<std::uintptr_t>(function);
  return !module.is_program && address >= module.begin && address < module.end;
}

}  // namespace

std::string CodeMap::function_at(std::uintptr_t address) {
  const KeptErrno kept_errno;
  follow_loader();
  const std::uintptr_t start = function_start(address);
  const std::lock_guard lock(mutex_);
  Entry* entry = entry_at(address);
  if (entry == nullptr) return {};
  if (entry->is_kp) return std::string(leaf_label::kp_itself);
  return encode_stack({refer_to(*entry, entry_at(start) == entry ? start : entry->module.bias)});
}

std::string CodeMap::address_at(std::uintptr_t address) {
  const std::lock_guard lock(mutex_);
  Entry* entry = entry_at(address);
  if (entry == nullptr) return {};
  return entry->is_kp ? std::string(leaf_label::kp_itself)
                      : encode_stack({refer_to(*entry, address)});
}

std::string CodeMap::backtrace(StackFingerprint& fingerprint) {
  const KeptErrno kept_errno;
  const std::vector<std::uintptr_t> addresses =
      call_addresses(most_frames_of_kp + frames_kept, fingerprint);
  follow_loader();
  std::vector<CodeAddress> frames;
  frames.reserve(frames_kept);
  const std::lock_guard lock(mutex_);
  for (const std::uintptr_t address : addresses) {
    Entry* entry = entry_at(address);
    // To leave out a frame of generated code would pass its caller off as the place.
    if (entry == nullptr || frames.size() == frames_kept) break;
    if (!entry->is_kp) frames.push_back(refer_to(*entry, address));
  }
  return encode_stack(frames);
}

std::map<std::string, Module> CodeMap::modules() const {
  const std::lock_guard lock(mutex_);
  return referred_to_;
}

std::vector<CodeMap::Entry> CodeMap::entries_now() {
  std::vector<Entry> entries;
  std::string core_folder;
  for (LoadedModule& module : loaded_modules()) {
    const std::string& file = module.real_path;
    const bool is_core = is_library_with(module, &call_addresses);
    if (is_core) core_folder = file.substr(0, file.rfind('/') + 1);
    // A tool that has this code linked in may have been copied to another folder.
    const bool is_kp = is_core || is_library_with(module, &key_of);
    std::string key = key_of(module.build_id);
    entries.push_back({std::move(module), std::move(key), is_kp});
  }
  for (Entry& entry : entries) {
    for (const char* tool_or_module : {"libkp_", "libkokkostools", "kp_", "kp/"}) {
      if (!entry.module.is_program &&
          starts_with(entry.module.real_path, core_folder + tool_or_module))
        entry.is_kp = true;
    }
  }
  return entries;
}

void CodeMap::follow_loader() {
  const std::uint64_t generation = loader_generation();
  if (generation <= generation_) return;
  std::vector<Entry> entries = entries_now();
  const std::lock_guard lock(mutex_);
  if (generation <= generation_) return;  // Another thread's list is at least as new.
  loaded_.swap(entries);
  generation_ = generation;
}

CodeMap::Entry* CodeMap::entry_at(std::uintptr_t address) {
  const auto entry = std::partition_point(loaded_.begin(), loaded_.end(), [&](const Entry& other) {
    return other.module.end <= address;
  });
  return entry != loaded_.end() && entry->module.begin <= address ? &*entry : nullptr;
}

CodeAddress CodeMap::refer_to(Entry& entry, std::uintptr_t address) {
  if (!entry.is_referred_to) {
    referred_to_.try_emplace(entry.key, Module{entry.module.path, entry.module.build_id});
    entry.is_referred_to = true;
  }
  return {entry.key, address - entry.module.bias};
}

}  // namespace kp
