// As much of CUPTI as kp uses, with the records of the real headers and no GPU.
// STAND_IN_FAILS names a function that fails, and STAND_IN_VERSION sets the interface's version.
#include "common/sources/cuda/stand_in_cupti.hpp"

#include <cupti.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string_view>
#include <thread>
#include <utility>

namespace {

using kp::test::GpuWork;

constexpr std::array driver_functions{"",
                                      "cuLaunchKernel",
                                      "cuLaunchKernelEx_ptsz",
                                      "cuGraphLaunch",
                                      "cuMemcpyAsync",
                                      "cuMemsetD8Async",
                                      "cuMemcpyPeerAsync",
                                      "cuLaunchHostFunc",
                                      "cuCtxSynchronize",
                                      "cuMemAlloc_v2",
                                      "cuStreamQuery"};
/// Longer than any of the headers', as those of a later release are.
constexpr std::size_t record_bytes = 320;

struct State {
  CUpti_CallbackFunc subscriber = nullptr;
  void* subscriber_data = nullptr;
  std::array<std::atomic<bool>, driver_functions.size()> callbacks{};
  bool tells_of_errors = false;
  std::set<CUpti_ActivityKind> kinds;
  std::uint64_t origin_ns = 0;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  std::atomic<std::uint32_t> next_id{1};
  std::atomic<std::uint64_t> dropped{0};
  std::atomic<bool> is_working{false};
  int detachments = 0;

  std::mutex buffer_mutex;
  std::uint8_t* buffer = nullptr;
  std::size_t size = 0;
  std::size_t used = 0;
  bool holds_running_work = false;
} state;

CUptiResult result_of(std::string_view function, CUptiResult failure) {
  return kp::test::is_made_to_fail(function) ? failure : CUPTI_SUCCESS;
}

void disable_callbacks() {
  for (std::atomic<bool>& is_enabled : state.callbacks) is_enabled = false;
}

void hand_over() {
  state.complete(nullptr, 0, std::exchange(state.buffer, nullptr), state.size,
                 std::exchange(state.used, 0));
  state.holds_running_work = false;
}

template <class Record>
void append(CUpti_ActivityKind kind, Record record, const GpuWork& work) {
  if (state.kinds.count(kind) == 0 && work.type != GpuWork::Type::other) return;
  record.kind = kind;
  record.start = work.has_ended ? state.origin_ns + work.begin_us * 1000 : 0;
  record.end = work.has_ended ? record.start + work.length_us * 1000 : 0;
  record.deviceId = work.gpu;
  record.streamId = work.stream;
  record.correlationId = work.launch;

  const std::lock_guard lock(state.buffer_mutex);
  if (state.buffer != nullptr && state.used + record_bytes > state.size)
    std::thread(hand_over).join();
  if (state.buffer == nullptr) {
    std::size_t most_records = 0;
    state.request(&state.buffer, &state.size, &most_records);
    if (most_records > 0) state.size = std::min(state.size, most_records * record_bytes);
  }
  static_assert(sizeof record <= record_bytes);
  std::memcpy(state.buffer + std::exchange(state.used, state.used + record_bytes), &record,
              sizeof record);
  state.holds_running_work = state.holds_running_work || !work.has_ended;
}

void record(const GpuWork& work) {
  CUpti_ActivityKernel9 kernel{};
  kernel.name = work.name;
  kernel.gridX = work.grid[0];
  kernel.gridY = work.grid[1];
  kernel.gridZ = work.grid[2];
  kernel.blockX = work.block[0];
  kernel.blockY = work.block[1];
  kernel.blockZ = work.block[2];
  kernel.registersPerThread = work.registers;
  kernel.dynamicSharedMemory = work.shared_bytes;
  CUpti_ActivityMemcpy5 copy{};
  copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
  copy.bytes = work.pageable_bytes;
  copy.srcKind = work.pageable_bytes > 0 ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE
                                         : CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
  CUpti_ActivityMemcpyPtoP4 peer_copy{};
  peer_copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP;
  switch (work.type) {
    case GpuWork::Type::kernel:
      return append(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, kernel, work);
    case GpuWork::Type::copy_to_gpu:
      return append(CUPTI_ACTIVITY_KIND_MEMCPY, copy, work);
    case GpuWork::Type::peer_copy:
      return append(CUPTI_ACTIVITY_KIND_MEMCPY2, peer_copy, work);
    case GpuWork::Type::memset:
      return append(CUPTI_ACTIVITY_KIND_MEMSET, CUpti_ActivityMemset4{}, work);
    case GpuWork::Type::other:
      return append(CUPTI_ACTIVITY_KIND_OVERHEAD, kernel, work);
  }
}

std::uint32_t call_with(const char* function, const char* symbol, void* argument) {
  cuLaunchKernel_params parameters{};
  parameters.kernelParams = &argument;
  std::uint64_t subscribers_word = 0;
  CUpti_CallbackData data{};
  data.functionName = function;
  data.symbolName = symbol;
  data.functionParams = &parameters;
  data.correlationData = &subscribers_word;
  data.correlationId = state.next_id++;
  CUresult result = CUDA_SUCCESS;
  data.functionReturnValue = &result;
  if (std::strcmp(function, "cuStreamQuery") != 0)
    state.is_working = std::strcmp(function, "cuCtxSynchronize") != 0;
  for (CUpti_CallbackId id = 0; id < driver_functions.size(); ++id) {
    if (!state.callbacks.at(id) || std::strcmp(driver_functions.at(id), function) != 0) continue;
    for (const auto site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
      data.callbackSite = site;
      state.subscriber(state.subscriber_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    }
  }
  return data.correlationId;
}

#if CUPTI_API_VERSION >= 20
void fail(const char* message) {
  CUpti_StateData data{};
  data.notification = {CUPTI_ERROR_NOT_INITIALIZED, message};
  if (state.tells_of_errors) {
    state.subscriber(state.subscriber_data, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR,
                     &data);
  }
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  disable_callbacks();
  state.kinds.clear();
}
#else
constexpr auto fail = nullptr;
#endif

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

extern const kp::test::StandInGpu stand_in_gpu;
const kp::test::StandInGpu stand_in_gpu{
    [](const char* function) { return call_with(function, nullptr, nullptr); },
    [](const char* symbol, void* argument) {
      return call_with("cuLaunchKernel", symbol, argument);
    },
    record,
    [](std::uint64_t records) { state.dropped += records; },
    [](std::uint32_t id) { state.next_id = id; },
    [] { return state.subscriber != nullptr || !state.kinds.empty(); },
    fail,
    [] { return state.detachments; },
    [] { return state.origin_ns; }};

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  const char* chosen = std::getenv("STAND_IN_VERSION");
  *version = chosen != nullptr ? static_cast<std::uint32_t>(std::strtoul(chosen, nullptr, 10))
                               : CUPTI_API_VERSION;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
  *text = "CUPTI_ERROR_NOT_INITIALIZED";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback,
                           void* data) {
  const CUptiResult result = result_of(__func__, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
  if (result == CUPTI_SUCCESS) state.subscriber = callback;
  state.subscriber_data = data;
  return result;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*handle*/) {
  disable_callbacks();
  state.subscriber = nullptr;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  if (state.is_working || state.buffer != nullptr) std::abort();
  ++state.detachments;
  state.next_id = 1;
  state.kinds.clear();
  return cuptiUnsubscribe(nullptr);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain /*domain*/, std::uint32_t id,
                                 const char** name) {
  if (id == 0 || id >= driver_functions.size()) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = driver_functions.at(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) state.callbacks.at(id) = enable != 0;
  if (enable != 0 && domain != CUPTI_CB_DOMAIN_DRIVER_API) state.tells_of_errors = true;
  return result_of(__func__, CUPTI_ERROR_NOT_INITIALIZED);
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc now) {
  state.origin_ns = now();
  return result_of(__func__, CUPTI_ERROR_NOT_INITIALIZED);
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  state.request = request;
  state.complete = complete;
  return result_of(__func__, CUPTI_ERROR_NOT_INITIALIZED);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  state.kinds.insert(kind);
  return result_of(__func__, CUPTI_ERROR_NOT_INITIALIZED);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  state.kinds.erase(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used,
                                       CUpti_Activity** record) {
  std::uint8_t* next =
      *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + record_bytes;
  if (next >= buffer + used) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* dropped) {
  *dropped = state.dropped.exchange(0);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flag) {
  const std::lock_guard lock(state.buffer_mutex);
  if (state.buffer != nullptr &&
      (flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED || !state.holds_running_work))
    hand_over();
  return CUPTI_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
