#pragma once

#include <functional>
#include <string>

namespace kp {

/// With none of these, the report fits one screen.
struct ReportView {
  bool tree = false;
  bool all = false;
  /// If set, every row whose full name it accepts is shown, and no other.
  std::function<bool(const std::string&)> match;

  bool accepts(const std::string& name) const { return !match || match(name); }
};

}  // namespace kp
