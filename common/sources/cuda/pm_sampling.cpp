#include "sources/cuda/pm_sampling.hpp"

#include <stdexcept>

#if __has_include(<cupti_pmsampling.h>)

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/failure.hpp"
#include "model/arithmetic.hpp"

/// Each function takes one struct, which starts with its own size.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable
#define KP_PARAMETERS(Type, name) \
  Type name{};                    \
  name.structSize = Type##_STRUCT_SIZE
// NOLINTEND(bugprone-macro-parentheses)

namespace kp {
namespace {

struct Counter {
  const char* metric;
  Count count;
  bool is_percentage;  ///< Of the unit's peak rate.
};

/// With the context switches, these fit the one pass that sampling has. The caches and all pipes
/// are among them, or a kernel at the limit of one of those would seem to be far from any.
constexpr std::array<Counter, 7> sampled_counters{{
    {"dram__bytes_read.sum", Count::read_bytes, false},
    {"dram__bytes_write.sum", Count::written_bytes, false},
    {"LTS.TriageCompute.lts__throughput.avg.pct_of_peak_sustained_elapsed", Count::l2_seconds,
     true},
    {"SM_A.TriageCompute.l1tex__throughput.avg.pct_of_peak_sustained_elapsed", Count::l1_seconds,
     true},
    {"TPC.TriageCompute.sm__cycles_active.avg.pct_of_peak_sustained_elapsed", Count::active_seconds,
     true},
    {"TriageCompute.sm__throughput.avg.pct_of_peak_sustained_elapsed", Count::compute_seconds,
     true},
    {"TPC.TriageCompute.sm__pipe_fp64_cycles_active_realtime.avg.pct_of_peak_sustained_elapsed",
     Count::fp64_seconds, true},
}};
constexpr const char* context_switch_metric =
    "FE_A.TriageCompute.gpu__gr_cycles_active_cmd_ctxsw.sum";

class CuptiPmSampling final : public PmSampling {
 public:
  CuptiPmSampling(const Cupti& cupti, const CudaGpu& gpu)
      : cupti_(cupti),
        peak_bytes_per_second_(static_cast<double>(gpu.model.memory_bytes_per_second)) {
    for (const Counter& counter : sampled_counters) metrics_.push_back(counter.metric);
    metrics_.push_back(context_switch_metric);
  }

  ~CuptiPmSampling() override {
    if (sampler_ == nullptr) return;
    KP_PARAMETERS(CUpti_PmSampling_Disable_Params, disable);
    disable.pPmSamplingObject = sampler_;
    contain_failure([&] { call("cuptiPmSamplingDisable", disable); },
                    "cannot release the GPU's counters");
  }

  void set_up(std::uint32_t gpu) {
    KP_PARAMETERS(CUpti_Profiler_Initialize_Params, profiler);
    call("cuptiProfilerInitialize", profiler);
    open_host(gpu);
    make_configuration();
    enable(gpu);
  }

  void start() override {
    KP_PARAMETERS(CUpti_PmSampling_Start_Params, start);
    start.pPmSamplingObject = sampler_;
    call("cuptiPmSamplingStart", start);
  }

  std::vector<CounterSample> stop() override {
    KP_PARAMETERS(CUpti_PmSampling_Stop_Params, stop);
    stop.pPmSamplingObject = sampler_;
    call("cuptiPmSamplingStop", stop);
    const bool is_full = decode();
    std::vector<CounterSample> samples = evaluate();
    if (is_full) decode();  // CUPTI drops the rest here, and else would in the next burst's place.
    return samples;
  }

 private:
  template <class Parameters>
  void call(const char* name, Parameters& parameters) const {
    cupti_.check(cupti_.library.function<CUptiResult(Parameters*)>(name)(&parameters), name);
  }

  void open_host(std::uint32_t gpu) {
    KP_PARAMETERS(CUpti_Device_GetChipName_Params, chip);
    chip.deviceIndex = gpu;
    call("cuptiDeviceGetChipName", chip);
    KP_PARAMETERS(CUpti_PmSampling_GetCounterAvailability_Params, available);
    available.deviceIndex = gpu;
    call("cuptiPmSamplingGetCounterAvailability", available);
    availability_.resize(available.counterAvailabilityImageSize);
    available.pCounterAvailabilityImage = availability_.data();
    call("cuptiPmSamplingGetCounterAvailability", available);
    KP_PARAMETERS(CUpti_Profiler_Host_Initialize_Params, host);
    host.profilerType = CUPTI_PROFILER_TYPE_PM_SAMPLING;
    host.pChipName = chip.pChipName;
    host.pCounterAvailabilityImage = availability_.data();
    call("cuptiProfilerHostInitialize", host);
    host_ = host.pHostObject;
  }

  void make_configuration() {
    KP_PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics_Params, add);
    add.pHostObject = host_;
    add.ppMetricNames = metrics_.data();
    add.numMetrics = metrics_.size();
    call("cuptiProfilerHostConfigAddMetrics", add);
    KP_PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize_Params, size);
    size.pHostObject = host_;
    call("cuptiProfilerHostGetConfigImageSize", size);
    configuration_.resize(size.configImageSize);
    KP_PARAMETERS(CUpti_Profiler_Host_GetConfigImage_Params, image);
    image.pHostObject = host_;
    image.configImageSize = configuration_.size();
    image.pConfigImage = configuration_.data();
    call("cuptiProfilerHostGetConfigImage", image);
  }

  void enable(std::uint32_t gpu) {
    KP_PARAMETERS(CUpti_PmSampling_Enable_Params, enable);
    enable.deviceIndex = gpu;
    call("cuptiPmSamplingEnable", enable);
    sampler_ = enable.pPmSamplingObject;
    KP_PARAMETERS(CUpti_PmSampling_SetConfig_Params, config);
    config.pPmSamplingObject = sampler_;
    config.configSize = configuration_.size();
    config.pConfig = configuration_.data();
    config.hardwareBufferSize = std::size_t{64} << 20U;
    config.samplingInterval = GpuCounts::sample_ns;
    config.triggerMode = CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL;
    call("cuptiPmSamplingSetConfig", config);
    KP_PARAMETERS(CUpti_PmSampling_GetCounterDataSize_Params, size);
    size.pPmSamplingObject = sampler_;
    size.pMetricNames = metrics_.data();
    size.numMetrics = metrics_.size();
    size.maxSamples = samples_per_burst;
    call("cuptiPmSamplingGetCounterDataSize", size);
    decoded_.resize(size.counterDataSize);
  }

  /// Returns whether there were more samples than fit.
  bool decode() {
    KP_PARAMETERS(CUpti_PmSampling_CounterDataImage_Initialize_Params, clear);
    clear.pPmSamplingObject = sampler_;
    clear.counterDataSize = decoded_.size();
    clear.pCounterData = decoded_.data();
    call("cuptiPmSamplingCounterDataImageInitialize", clear);
    KP_PARAMETERS(CUpti_PmSampling_DecodeData_Params, decode);
    decode.pPmSamplingObject = sampler_;
    decode.pCounterDataImage = decoded_.data();
    decode.counterDataImageSize = decoded_.size();
    call("cuptiPmSamplingDecodeData", decode);
    return decode.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
  }

  std::vector<CounterSample> evaluate() {
    KP_PARAMETERS(CUpti_PmSampling_GetCounterDataInfo_Params, info);
    info.pCounterDataImage = decoded_.data();
    info.counterDataImageSize = decoded_.size();
    call("cuptiPmSamplingGetCounterDataInfo", info);
    std::vector<CounterSample> samples;
    for (std::size_t index = 0; index < info.numCompletedSamples; ++index) {
      KP_PARAMETERS(CUpti_PmSampling_CounterData_GetSampleInfo_Params, times);
      times.pPmSamplingObject = sampler_;
      times.pCounterDataImage = decoded_.data();
      times.counterDataImageSize = decoded_.size();
      times.sampleIndex = index;
      call("cuptiPmSamplingCounterDataGetSampleInfo", times);
      // The first sample covers all the time since the last burst, in which its counters overflow.
      const std::uint64_t ns = times.endTimestamp - times.startTimestamp;
      if (ns > 0 && ns < 2 * GpuCounts::sample_ns)
        add_sample(index, {times.startTimestamp, times.endTimestamp, {}}, samples);
    }
    return samples;
  }

  void add_sample(std::size_t index, CounterSample sample, std::vector<CounterSample>& samples) {
    std::array<double, sampled_counters.size() + 1> values{};
    KP_PARAMETERS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, evaluate);
    evaluate.pHostObject = host_;
    evaluate.pCounterDataImage = decoded_.data();
    evaluate.counterDataImageSize = decoded_.size();
    evaluate.rangeIndex = index;
    evaluate.ppMetricNames = metrics_.data();
    evaluate.numMetrics = metrics_.size();
    evaluate.pMetricValues = values.data();
    call("cuptiProfilerHostEvaluateToGpuValues", evaluate);
    const auto is_valid = [](double value) { return std::isfinite(value) && value >= 0; };
    if (!std::all_of(values.begin(), values.end(), is_valid)) return;

    GpuCounts& counts = sample.counts;
    const double seconds = static_cast<double>(sample.end_ns - sample.begin_ns) * 1e-9;
    counts[Count::seconds] = seconds;
    for (std::size_t place = 0; place < sampled_counters.size(); ++place) {
      const Counter& counter = sampled_counters[place];
      counts[counter.count] = values[place] * (counter.is_percentage ? seconds / 100 : 1);
    }
    counts[Count::memory_seconds] =
        ratio(counts[Count::read_bytes] + counts[Count::written_bytes], peak_bytes_per_second_);
    sample.has_context_switch = values.back() > 0;
    samples.push_back(sample);
  }

  const Cupti& cupti_;
  const double peak_bytes_per_second_;
  std::vector<const char*> metrics_;
  /// CUPTI reads these two for as long as it samples.
  std::vector<std::uint8_t> availability_;
  std::vector<std::uint8_t> configuration_;
  std::vector<std::uint8_t> decoded_;
  CUpti_Profiler_Host_Object* host_ = nullptr;
  CUpti_PmSampling_Object* sampler_ = nullptr;
};

}  // namespace

std::unique_ptr<PmSampling> PmSampling::open(const Cupti& cupti, std::uint32_t gpu,
                                             const CudaGpu& described) {
  if (described.major != 9 && described.major != 10) {
    throw std::runtime_error("kp knows those of compute capability 9 and 10, and this GPU has " +
                             described.model.architecture);
  }
  if (described.is_under_mps)
    throw std::runtime_error("under MPS, they would mix the kernels of several processes");
  auto sampling = std::make_unique<CuptiPmSampling>(cupti, described);
  sampling->set_up(gpu);
  return sampling;
}

}  // namespace kp

#undef KP_PARAMETERS

#else

std::unique_ptr<kp::PmSampling> kp::PmSampling::open(const Cupti& /*cupti*/, std::uint32_t /*gpu*/,
                                                     const CudaGpu& /*described*/) {
  throw std::runtime_error("kp was built with the headers of a CUDA before 12.6");
}

#endif
