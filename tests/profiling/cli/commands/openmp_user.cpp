// A parallel region as GCC compiles one. It is written out, so that the linter needs no omp.h.

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);
extern "C" int omp_get_thread_num();

extern "C" void on_two_threads(void (*work)(int thread)) {
  GOMP_parallel([](void* data) { (*static_cast<void (**)(int)>(data))(omp_get_thread_num()); },
                &work, 2, 0);
}
