#include "view-check/block.hpp"

#include <algorithm>
#include <vector>

#include "kokkos/view_storage.hpp"

namespace kp::view_check {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);
/// A GPU's memory is copied to the host in parts of this size.
constexpr std::size_t words_in_part = std::size_t{1} << 19U;

}  // namespace

Block::Block(Memory& memory, std::uintptr_t address, std::size_t bytes)
    : memory_(&memory), address_(address), reported_bytes_(bytes) {
  memory.probe(address, bytes / word_bytes);
}

void Block::poison_new(PoisonTag tag) {
  memory_->fill(address_, reported_bytes_ / word_bytes, poison_word(tag));
  is_poisoned_ = true;
}

void Block::poison_freed(PoisonTag tag) {
  // An empty View's values start past its end, where a GPU's driver knows of no memory.
  if (words_ > 0) memory_->fill(values_, words_, poison_word(tag));
}

bool Block::locate_values(bool has_any_header_by_now) {
  if (is_located_) return true;
  wait();  // Kokkos copies a header to the GPU asynchronously.
  AllocationRecordStart record;
  const auto record_address = static_cast<std::uintptr_t>(*memory_->read(address_, 1));
  const std::optional<std::size_t> header = try_reading(record_address, &record, sizeof record)
                                                ? record.header_bytes(address_, reported_bytes_)
                                                : std::nullopt;
  if (!header && !has_any_header_by_now) return false;
  values_ = address_ + header.value_or(0);
  words_ = (header ? record.block_bytes - *header : reported_bytes_) / word_bytes;
  const std::size_t words_without_poison = is_poisoned_ ? header.value_or(0) / word_bytes : words_;
  note_leftovers(words_ - std::min(words_, words_without_poison));
  is_located_ = true;
  return true;
}

void Block::note_leftovers(std::size_t position) {
  Leftover* last = nullptr;
  read_from(position, [&](const Words& words) {
    for (std::size_t index = 0; index < words.count; ++index) {
      const std::uint64_t word = words.data[index];
      const std::size_t here = words.position + index;
      if ((tag_of_untouched(word) & freed_bit) != 0) inherited_poison_ = tag_of_untouched(word);
      if (!is_suspect(word)) continue;
      if (last == nullptr || last->end != here || last->word != word) last = &leftovers_[here];
      *last = {here + 1, word};
    }
  });
}

void Block::read_from(std::size_t position, const std::function<void(const Words&)>& visit) const {
  for (; position < words_; position += words_in_part) {
    const std::size_t count = std::min(words_in_part, words_ - position);
    visit({memory_->read(values_ + position * word_bytes, count), count, position});
  }
}

void Block::read_values(const std::function<void(const Words&)>& visit) {
  if (leftovers_.empty()) return read_from(0, visit);
  std::map<std::size_t, Leftover> remaining;  // Once a word has changed, it is the application's.
  Leftover* last = nullptr;
  auto leftover = leftovers_.begin();
  read_from(0, [&](const Words& words) {
    std::vector<std::uint64_t> copy(words.data, words.data + words.count);
    for (std::size_t index = 0; index < copy.size(); ++index) {
      const std::size_t here = words.position + index;
      if (leftover != leftovers_.end() && leftover->second.end == here) ++leftover;
      if (leftover == leftovers_.end()) break;
      if (here < leftover->first || copy[index] != leftover->second.word) continue;
      if (last == nullptr || last->end != here || last->word != copy[index])
        last = &remaining[here];
      *last = {here + 1, copy[index]};
      copy[index] = 0;
    }
    visit({copy.data(), copy.size(), words.position});
  });
  leftovers_.swap(remaining);
}

}  // namespace kp::view_check
