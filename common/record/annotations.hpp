#pragma once

#include <map>
#include <string>

#include "base/reentrant_mutex.hpp"
#include "kp/events.hpp"
#include "model/profile.hpp"
#include "record/labels.hpp"

namespace kp {

/// The rare events of a detailed profile, from any thread. Names are interned, to bound them.
class Annotations {
 public:
  struct Image {
    std::map<std::string, std::string> metadata;
    std::map<std::string, Timing> sections;
    std::map<std::string, DualViewUse> dual_views;
  };

  explicit Annotations(LabelTable& labels) : labels_(labels) {}

  void add_metadata(std::string_view key, std::string_view value);
  void add(const SectionEvent& event);
  void add(const DualViewEvent& event);

  Image image() const;
  std::string name_for(std::string_view label);

 private:
  LabelTable& labels_;
  mutable ReentrantMutex mutex_;
  Image image_;
};

}  // namespace kp
