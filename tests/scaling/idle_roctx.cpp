// The ROCTx connector cannot start without its vendor's library. The stand-in of
// tests/common/tool-support/connectors logs each call, which would be most of the work that is
// counted.
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): AMD's names
extern "C" {
int roctxRangePushA(const char* /*name*/) { return 0; }
int roctxRangePop() { return 0; }
std::uint64_t roctxRangeStartA(const char* /*name*/) { return 0; }
void roctxRangeStop(std::uint64_t /*range*/) {}
void roctxMarkA(const char* /*name*/) {}
}
// NOLINTEND(readability-identifier-naming)
