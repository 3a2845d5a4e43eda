#pragma once

#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/likely.hpp"
#include "base/reentrant_mutex.hpp"
#include "kokkos/kokkos_labels.hpp"
#include "kp/events.hpp"
#include "record/hash_map.hpp"
#include "record/limits.hpp"
#include "record/repairs.hpp"

namespace kp {

/// A label that has been copied once and lives for good, so its address can stand for it.
struct Label {
  std::string text;
  std::uint32_t id = Span::no_label_id;
  /// One more than the `FenceOrigin`, or 0. Threads that set it at once set the same value.
  mutable SingleWriterAtomic<std::uint8_t> known_origin{};

  /// For a fence's label. Searching the text at each fence would cost more than recording it.
  FenceOrigin origin_as_fence() const {
    if (KP_UNLIKELY(known_origin == 0))
      known_origin = static_cast<std::uint8_t>(static_cast<int>(fence_origin(text)) + 1);
    return static_cast<FenceOrigin>(known_origin - 1);
  }
};

/// Interns labels by content, for all threads. Kokkos's pointers are temporaries.
class LabelTable {
 public:
  explicit LabelTable(Repairs& repairs) : repairs_(repairs) {}

  /// Past a limit, the result has another text: a cut one, or that of `folded`.
  const Label& intern(std::string_view text);

  const Label& folded() const { return folded_; }

 private:
  struct Texts {
    static std::string_view of(std::string_view text) { return text; }
    static std::string_view of(const Label* label) { return label->text; }
    static std::size_t hash(std::string_view text) { return std::hash<std::string_view>{}(text); }
  };

  Repairs& repairs_;
  const Label folded_{std::string(limits::folded_label)};
  ReentrantMutex mutex_;
  std::deque<Label> labels_;
  ItemIndex<const Label, Texts> label_by_text_;
  std::size_t bytes_ = 0;
};

/// One thread's cache of a `LabelTable`, so that a label which it has seen before takes no lock.
class LabelCache {
 public:
  explicit LabelCache(LabelTable& table) : table_(table) {}

  /// Launch order repeats, so this first tries the label that came next the last time.
  const Label& next(const char* text) {
    Entry* expected = previous_->successor;
    if (expected == nullptr || std::strcmp(expected->text, text) != 0) return next_unexpected(text);
    previous_ = expected;
    return *expected->label;
  }

  /// For labels that are not part of the launch order.
  const Label& find(std::string_view text);

 private:
  struct Entry {
    const Label* label = nullptr;
    const char* text = nullptr;  ///< The label's, one load closer.
    Entry* successor = nullptr;
  };

  const Label& next_unexpected(const char* text);

  LabelTable& table_;
  std::unordered_map<std::string_view, Entry> entries_;  ///< Entries must keep their addresses.
  Entry start_;
  Entry* previous_ = &start_;
};

}  // namespace kp
