#pragma once

#include <memory>
#include <optional>
#include <string_view>

namespace kp {

/// A user's ECMAScript regular expression, which no pattern or name makes overflow the stack.
class NamePattern {
 public:
  static constexpr std::size_t longest_pattern = 4096;
  static constexpr std::size_t longest_name_for_back_references = 2048;

  /// How much of a name must match. Only with `whole` may a pattern have back-references.
  enum class Covers { whole, part };

  /// Throws a `std::invalid_argument` that gives the cause.
  NamePattern(std::string_view pattern, Covers covers);

  /// Nothing if the pattern has a back-reference, and the name is too long or takes it too long.
  std::optional<bool> matches(std::string_view name) const;

 private:
  struct Expression;

  std::shared_ptr<const Expression> expression_;
};

}  // namespace kp
