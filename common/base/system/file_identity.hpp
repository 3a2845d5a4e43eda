// A rebuilt program has other lines at the same addresses. So the job notes which build it ran, and
// `kp` compares that with the file that it finds. Both must spell it alike.
#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

#include "base/text/format.hpp"

namespace kp {

/// For a file with a GNU build id.
inline std::string identity_from_build_id(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) hex += formatted("{:02x}", static_cast<unsigned char>(byte));
  return hex;
}

/// For one without. A hash of its code would not do: a new comment moves lines and changes no code.
inline std::string identity_from_status(const struct stat& status) {
#ifdef __APPLE__
  const timespec& written = status.st_mtimespec;
#else
  const timespec& written = status.st_mtim;
#endif
  return formatted("size {}, written {}.{:09}", status.st_size, written.tv_sec, written.tv_nsec);
}

}  // namespace kp
