#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#include "base/vendor_library.hpp"

namespace kp {

/// CUPTI, found at run time. The constructor throws a message for the user if no library fits
/// the headers of this build.
class Cupti {
  static VendorLibrary open();

 public:
  /// Both throw a message for the user.
  void check(CUptiResult result, const char* call) const;
  void require_cuda_12_6() const;

  const VendorLibrary library = open();

#define KP_CUPTI_FUNCTION(member, name) \
  decltype(name)* const member = library.function<decltype(name)>(#name)
  KP_CUPTI_FUNCTION(result_string, cuptiGetResultString);
  KP_CUPTI_FUNCTION(subscribe, cuptiSubscribe);
  KP_CUPTI_FUNCTION(unsubscribe, cuptiUnsubscribe);
  KP_CUPTI_FUNCTION(callback_name, cuptiGetCallbackName);
  KP_CUPTI_FUNCTION(enable_callback, cuptiEnableCallback);
  KP_CUPTI_FUNCTION(set_clock, cuptiActivityRegisterTimestampCallback);
  KP_CUPTI_FUNCTION(set_buffer_functions, cuptiActivityRegisterCallbacks);
  KP_CUPTI_FUNCTION(enable_records, cuptiActivityEnable);
  KP_CUPTI_FUNCTION(disable_records, cuptiActivityDisable);
  KP_CUPTI_FUNCTION(next_record, cuptiActivityGetNextRecord);
  KP_CUPTI_FUNCTION(dropped_records, cuptiActivityGetNumDroppedRecords);
  KP_CUPTI_FUNCTION(flush, cuptiActivityFlushAll);
  KP_CUPTI_FUNCTION(finalize, cuptiFinalize);
#undef KP_CUPTI_FUNCTION
};

}  // namespace kp
