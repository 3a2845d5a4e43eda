// Parallel regions as GCC compiles them. They are written out, so that the linter needs no omp.h.

extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);
extern "C" int omp_get_thread_num();

/// Loops of constant length start through other entries of the runtime, with more arguments.
extern "C" void GOMP_parallel_loop_dynamic(void (*body)(void*), void* data, unsigned threads,
                                           long start, long end, long step, long chunk,
                                           unsigned flags);
extern "C" bool GOMP_loop_dynamic_next(long* start, long* end);
extern "C" void GOMP_loop_end_nowait();

extern "C" void for_odd_numbers_below_100(void (*work)(int number)) {
  const auto body = [](void* data) {
    for (long start = 0, end = 0; GOMP_loop_dynamic_next(&start, &end);) {
      for (; start < end; start += 2) (*static_cast<void (**)(int)>(data))(static_cast<int>(start));
    }
    GOMP_loop_end_nowait();
  };
  GOMP_parallel_loop_dynamic(body, &work, 2, 1, 100, 2, 7, 0);
}

extern "C" void on_two_threads(void (*work)(int thread)) {
  GOMP_parallel([](void* data) { (*static_cast<void (**)(int)>(data))(omp_get_thread_num()); },
                &work, 2, 0);
}
