#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tool-support/timelines/lanes.hpp"
#include "tool-support/timelines/trace_format.hpp"

namespace kp {

/// Decides where on a timeline each span goes. Viewers drop or stretch slices that overlap on one
/// track without nesting, and guess at the order of equal times, so neither may occur.
///
/// A thread's regions always nest, with each other and with what ends in order: these share the
/// thread's track. Other spans, sections and a GPU's work go to *lanes*: tracks on which nothing
/// overlaps.
///
/// The caller serializes all calls.
class TrackLayout {
 public:
  /// The least time between two begins or ends on a track; closer ones are moved apart. It is more
  /// than 1, because JSON readers add and scale the times as reals.
  static constexpr std::uint64_t gap_ns = 4;

  /// A span that has ended, with what only its begin told.
  struct Placed {
    Slice slice;
    const void* to = nullptr;
    const void* from = nullptr;
  };

  /// A kernel needs it only before a span that begins inside it.
  void begin(const Span& span);
  /// Nothing if the span has ended before, as can happen to a thread that runs during finalize.
  std::optional<Placed> end(const Span& span);
  Slice section(std::uint64_t begin_ns, std::uint64_t end_ns);
  Slice on_stream(std::uint32_t gpu, std::uint32_t stream, std::uint64_t begin_ns,
                  std::uint64_t end_ns);
  /// Makes sure that the thread has its track.
  void use_thread(std::uint32_t thread) { thread_numbered(thread); }
  const Track& counter_of(std::string_view space);

  /// Passes `declare` each track that was made since the last call.
  template <class Declare>
  void take_new_tracks(Declare declare) {
    for (const Track& track : new_tracks_) declare(track);
    new_tracks_.clear();
  }

 private:
  struct LaneGroup {
    Lanes lanes;
    std::vector<std::uint32_t> track_by_lane;
  };

  struct Begun {
    std::uint64_t id;
    std::uint64_t earliest_ns;  ///< After all that the thread did before.
    const void* to;
    const void* from;
  };

  struct Thread {
    bool has_track = false;
    std::uint64_t latest_ns = 0;
    std::uint64_t last_kernel = 0;  ///< The id of the one that ended last.
    std::vector<Begun> open;        ///< By rising id.
    LaneGroup lanes;
  };

  struct Stream {
    std::string name;
    LaneGroup lanes;
  };

  Thread& thread_numbered(std::uint32_t number);
  void add_thread(std::uint32_t number);
  Slice place_beside(std::uint32_t thread, const Span& span);
  Slice place_in(LaneGroup& group, const std::string& name, std::uint64_t begin_ns,
                 std::uint64_t end_ns);

  std::vector<Thread> threads_;
  LaneGroup section_lanes_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Stream> streams_;
  std::map<std::string, Track, std::less<>> counter_by_space_;
  std::uint32_t next_track_ = 1'000'000;  ///< Above any thread's number.
  std::vector<Track> new_tracks_;
};

}  // namespace kp
