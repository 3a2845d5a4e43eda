// Two libraries with the same code at the same offsets, which the loader puts at the same address.
namespace Kokkos {
void empty_region(const char* name);
}

extern "C" [[gnu::visibility("default")]] void library_work() {
#ifdef KP_IS_FIRST
  Kokkos::empty_region("library 1");  // at: first
#else
  Kokkos::empty_region("library 2");  // at: second
#endif
}
