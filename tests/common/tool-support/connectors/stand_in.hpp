// What the vendors' stand-ins share. Each call becomes a line of `<name of this library>.log`.
#pragma once

#include <cstdint>
#include <string>

namespace kp::stand_in {

void note(const std::string& call);

/// A pop or a stop is noted with the name of the range that a profiler would end for it.
int push(const char* name);
int pop();
std::uint64_t start(const char* name);
void stop(std::uint64_t range);
void mark(const char* name);

}  // namespace kp::stand_in
