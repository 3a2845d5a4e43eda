#pragma once

#include <memory>
#include <vector>

namespace kp {

/// A vector that takes one word while it is empty. A call tree can have 300,000 nodes, and most of
/// those have nothing for such a list.
template <class Item>
class RareList {
 public:
  RareList() = default;
  RareList(const RareList& other) { *this = other; }
  RareList(RareList&&) noexcept = default;
  RareList& operator=(RareList&&) noexcept = default;
  RareList& operator=(const RareList& other) {
    if (this != &other) items_ = other.items_ ? std::make_unique<Items>(*other.items_) : nullptr;
    return *this;
  }
  ~RareList() = default;

  using Items = std::vector<Item>;

  const Items& read() const {
    static const Items& none = *new Items();  // Tools may finish after `main`.
    return items_ ? *items_ : none;
  }
  Items& write() {
    if (!items_) items_ = std::make_unique<Items>();
    return *items_;
  }

 private:
  std::unique_ptr<Items> items_;
};

}  // namespace kp
