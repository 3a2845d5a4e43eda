#pragma once

#include <deque>
#include <vector>

#include "model/gpu_counts.hpp"
#include "record/device_record.hpp"
#include "record/node_tree.hpp"

namespace kp {

/// What a GPU's counters did in one interval. They see all that the GPU does, for any process.
struct CounterSample {
  std::uint64_t begin_ns = 0;
  std::uint64_t end_ns = 0;
  GpuCounts counts;
  bool has_context_switch = false;  ///< The GPU went from one process's work to another's.
};

/// Lays the samples of a GPU's counters over its records, to tell what each kernel did. Samples
/// come in short bursts, and either they or the records may come first. The caller locks.
class CounterLedger {
 public:
  /// Records are kept from here on, since the samples come only after the burst.
  void begin_burst(std::uint32_t gpu, std::uint64_t now_ns);
  /// The samples are in order of time. There are none if the burst has failed.
  void end_burst(std::vector<CounterSample> samples);
  void add_record(const DeviceRecord& record, const SpanKey& launched_by);

  CountsByKernel image() const;

 private:
  struct Work {
    std::uint64_t begin_ns = 0;
    std::uint64_t end_ns = 0;
    const Label* kernel = nullptr;  ///< Null for work that only gets in the way, such as a copy.
    Kind kind = Kind::external;
    bool is_long_kernel = false;

    bool fills(const CounterSample& sample) const {
      return begin_ns <= sample.begin_ns && end_ns >= sample.end_ns;
    }
    /// Whether the sample can tell of this work, as one of the four counts that say so.
    Count use_of(const CounterSample& sample, const std::vector<const Work*>& running,
                 bool is_gpu_shared) const;
  };

  struct Burst {
    std::uint32_t gpu = 0;
    std::uint64_t begin_ns = 0;
    std::uint64_t end_ns = UINT64_MAX;
    /// Bursts get rarer as the run goes on, so each counts for the time since the one before.
    double weight = 0;
    std::vector<CounterSample> samples{};
    std::vector<Work> work{};

    void add_to(CountsByKernel& kernels) const;
  };

  std::deque<Burst> open_;  ///< Those for which records may yet come.
  std::uint64_t sampled_until_ns_ = 0;
  CountsByKernel closed_;
};

}  // namespace kp
