#pragma once

#include <nvtx3/nvToolsExt.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace kp {

/// Names the calling thread in NVIDIA's profilers, which know it by its Linux thread id.
inline void name_main_thread_for_nvtx() {
#ifdef __linux__
  nvtxNameOsThreadA(static_cast<std::uint32_t>(syscall(SYS_gettid)), "Application Main Thread");
#endif
}

}  // namespace kp
