// CUPTI's PM sampling, for the stand-in. A burst has the samples that the test gives it, or none.
#if __has_include(<cupti_pmsampling.h>)

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include "common/sources/cuda/stand_in_cupti.hpp"

namespace {

struct Sample {
  std::uint64_t begin_ns = 0;
  std::uint64_t end_ns = 0;
  std::map<std::string, double> values;
};

enum class Turn : std::uint8_t { none, wanted, started, given };

std::atomic<Turn> turn{Turn::none};
// This library is built without ThreadSanitizer, which therefore sees a mutex but not `turn`.
std::mutex given_mutex;
std::vector<Sample> given_samples;
std::vector<Sample> buffered_samples;
std::vector<Sample> decoded_samples;

void await_turn(Turn awaited) {
  while (turn != awaited) std::this_thread::sleep_for(std::chrono::microseconds(200));
}

void give_samples(std::uint64_t begin_ns, const std::vector<kp::test::CounterStretch>& stretches) {
  const std::scoped_lock lock(given_mutex);
  // As the real one does, it starts with a sample for all the time since the last burst.
  given_samples = {{0, begin_ns, {{"bytes", 1e15}, {"cycles_active.avg", 100}}}};
  for (const kp::test::CounterStretch& stretch : stretches) {
    for (int sample = 0; sample < stretch.samples; ++sample, begin_ns += 20'000)
      given_samples.push_back({begin_ns, begin_ns + 20'000, stretch.values});
  }
}

void end_burst(std::uint64_t begin_ns, const std::vector<kp::test::CounterStretch>& stretches) {
  give_samples(begin_ns, stretches);
  turn = Turn::given;
  await_turn(Turn::none);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

extern const kp::test::StandInCounters stand_in_counters;
const kp::test::StandInCounters stand_in_counters{[] {
                                                    turn = Turn::wanted;
                                                    await_turn(Turn::started);
                                                  },
                                                  end_burst};

#define KP_DOES_NOTHING(function, Parameters)                                          \
  CUptiResult function(Parameters* /*parameters*/) { /* NOLINT(*-macro-parentheses) */ \
    return kp::test::is_made_to_fail(#function) ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES  \
                                                : CUPTI_SUCCESS;                       \
  }
KP_DOES_NOTHING(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params)
KP_DOES_NOTHING(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params)
KP_DOES_NOTHING(cuptiPmSamplingGetCounterAvailability,
                CUpti_PmSampling_GetCounterAvailability_Params)
KP_DOES_NOTHING(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params)
KP_DOES_NOTHING(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params)
KP_DOES_NOTHING(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize_Params)
KP_DOES_NOTHING(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params)
KP_DOES_NOTHING(cuptiPmSamplingEnable, CUpti_PmSampling_Enable_Params)
KP_DOES_NOTHING(cuptiPmSamplingDisable, CUpti_PmSampling_Disable_Params)
KP_DOES_NOTHING(cuptiPmSamplingSetConfig, CUpti_PmSampling_SetConfig_Params)
KP_DOES_NOTHING(cuptiPmSamplingGetCounterDataSize, CUpti_PmSampling_GetCounterDataSize_Params)
KP_DOES_NOTHING(cuptiPmSamplingCounterDataImageInitialize,
                CUpti_PmSampling_CounterDataImage_Initialize_Params)
#undef KP_DOES_NOTHING

CUptiResult cuptiPmSamplingStart(CUpti_PmSampling_Start_Params* /*parameters*/) {
  Turn wanted = Turn::wanted;
  turn.compare_exchange_strong(wanted, Turn::started);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStop(CUpti_PmSampling_Stop_Params* /*parameters*/) {
  if (turn < Turn::started) return CUPTI_SUCCESS;
  await_turn(Turn::given);
  const std::scoped_lock lock(given_mutex);
  buffered_samples = given_samples;
  turn = Turn::none;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingDecodeData(CUpti_PmSampling_DecodeData_Params* parameters) {
  decoded_samples = std::exchange(buffered_samples, {});
  parameters->decodeStopReason = CUPTI_PM_SAMPLING_DECODE_STOP_REASON_END_OF_RECORDS;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataInfo(CUpti_PmSampling_GetCounterDataInfo_Params* info) {
  info->numCompletedSamples = decoded_samples.size();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingCounterDataGetSampleInfo(
    CUpti_PmSampling_CounterData_GetSampleInfo_Params* info) {
  info->startTimestamp = decoded_samples.at(info->sampleIndex).begin_ns;
  info->endTimestamp = decoded_samples.at(info->sampleIndex).end_ns;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(
    CUpti_Profiler_Host_EvaluateToGpuValues_Params* request) {
  for (std::size_t index = 0; index < request->numMetrics; ++index) {
    const std::string_view metric = request->ppMetricNames[index];
    request->pMetricValues[index] = 0;
    for (const auto& [part, value] : decoded_samples.at(request->rangeIndex).values) {
      if (metric.find(part) != std::string_view::npos) request->pMetricValues[index] = value;
    }
  }
  return CUPTI_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

#endif
