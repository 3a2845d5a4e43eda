// How a new measurement gets into the profile. A source is one file in common/sources: it names its
// metrics and measures them, and the recorder, the file format, the merge and every report follow.
#pragma once

#include <memory>
#include <vector>

#include "kp/api.hpp"
#include "model/metrics.hpp"

namespace kp {

/// Measures something on the application's threads. While any source runs, every launch takes the
/// general path. A source that throws gets one message and no further calls.
class KP_API Source {
 public:
  virtual ~Source();

  virtual std::vector<Metric> metrics() const = 0;

  /// Called whenever a span begins or ends, on that thread, and so on several at once. `amounts`
  /// has a zero for each metric. Set it to what this thread has added since its last call or, for a
  /// metric that merges by `max`, to the highest value since then. It counts for the innermost
  /// span. What a thread adds after its last span has ended is not counted.
  virtual void measure(double* amounts) = 0;
};

/// Define one as a static object. The profile then calls `create` as it starts, unless the run is
/// passive. `create` returns null if its setting is off, and throws if it cannot work.
struct KP_API SourceDefinition {
  using Create = std::unique_ptr<Source> (*)();

  SourceDefinition(const char* source_name, Create create_source) noexcept;
  SourceDefinition(const SourceDefinition&) = delete;
  SourceDefinition& operator=(const SourceDefinition&) = delete;
  ~SourceDefinition() = default;

  const char* name;
  Create create;
  const SourceDefinition* older;
};

}  // namespace kp
