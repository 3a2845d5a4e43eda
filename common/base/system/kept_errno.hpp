#pragma once

#include <cerrno>

namespace kp {

/// The application may read `errno` after a Kokkos call. This undoes what kp's system calls set.
class KeptErrno {
 public:
  KeptErrno() = default;
  ~KeptErrno() { errno = value_; }
  KeptErrno(const KeptErrno&) = delete;
  KeptErrno& operator=(const KeptErrno&) = delete;

 private:
  int value_ = errno;
};

}  // namespace kp
