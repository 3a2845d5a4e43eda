// What NVTX loads from NVTX_INJECTION64_PATH, as it does Nsight's library.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include "kp/api.hpp"
#include "stand_in.hpp"

namespace kp::stand_in {
namespace {

void name_thread(std::uint32_t thread, const char* name) {
  const bool is_caller = thread == static_cast<std::uint32_t>(gettid());
  note((is_caller ? "this thread is " : "another thread is ") + std::string(name));
}

nvtxDomainHandle_t create_domain(const char* name) {
  note(std::string("domain ") + name);
  return reinterpret_cast<nvtxDomainHandle_t>(new std::string(name));
}

nvtxRangeId_t start_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* range) {
  const bool is_valid = range->version == NVTX_VERSION && range->size == sizeof *range &&
                        range->messageType == NVTX_MESSAGE_TYPE_ASCII;
  const std::string message = is_valid ? range->message.ascii : "bad attributes";
  return start((*reinterpret_cast<const std::string*>(domain) + ": " + message).c_str());
}

void stop_in_domain(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t range) { stop(range); }

}  // namespace

extern "C" KP_API int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  const auto* modules =
      static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  const auto attach = [&](NvtxCallbackModule module, int id, auto* function) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    modules->GetModuleFunctionTable(module, &table, &size);
    *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  attach(NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePushA, push);
  attach(NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangePop, pop);
  attach(NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangeStartA, start);
  attach(NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_RangeEnd, stop);
  attach(NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_MarkA, mark);
  attach(NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_NameOsThreadA, name_thread);
  attach(NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainCreateA, create_domain);
  attach(NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangeStartEx, start_in_domain);
  attach(NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_DomainRangeEnd, stop_in_domain);
  return 1;
}

}  // namespace kp::stand_in
