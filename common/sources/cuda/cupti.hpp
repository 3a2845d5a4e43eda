#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#include "base/vendor_library.hpp"

namespace kp {

/// CUPTI, found at run time. Making one throws a message for the user if there is none that fits
/// the headers of this build.
class Cupti {
  VendorLibrary library_;

 public:
  Cupti();

  /// Throws a message for the user unless `result` is success.
  void check(CUptiResult result, const char* call) const;

#define KP_CUPTI_FUNCTION(member, name) \
  decltype(name)* const member = library_.function<decltype(name)>(#name)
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
#undef KP_CUPTI_FUNCTION
};

}  // namespace kp
