// Between two events, a GPU's driver evicts kp's code from the caches. The fast paths say which way
// their branches go, so that the compiler lays them out in few cache lines, with few jumps.
// For the same reason the commonest are `gnu::hot`, which puts them side by side.
#pragma once

#define KP_LIKELY(condition) (__builtin_expect(static_cast<long>(condition), 1) != 0)
#define KP_UNLIKELY(condition) (__builtin_expect(static_cast<long>(condition), 0) != 0)
