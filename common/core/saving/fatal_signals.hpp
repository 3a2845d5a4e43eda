// Lets the dispatchers save the run before a signal can end it. The signal then goes where it would
// have gone without us.
#pragma once

#include <string_view>

namespace kp {

/// Puts our handler in front of those that there are now. Does nothing the second time.
void catch_fatal_signals();

/// Such as `SIGTERM`, for a signal that we catch.
std::string_view fatal_signal_name(int signal);

/// While one thread waits for the run to be saved, the others go on. This keeps them from ending
/// the process in another way than that thread's signal will.
void give_way_to_fatal_signal();

}  // namespace kp
