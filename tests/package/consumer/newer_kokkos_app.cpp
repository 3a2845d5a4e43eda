#include <kp_all.hpp>

int main() {
  const KokkosTools::EventSet tool = KokkosTools::get_event_set("kernel-timer", "");
  std::uint64_t id = 0;
  tool.push_region("linked");
  tool.begin_single("one", 1, &id);
  tool.end_single(id);
  tool.begin_parallel_scan("many", 1, &id);
  tool.end_parallel_scan(id);
  tool.pop_region();
  tool.finalize();
  return tool.request_output_values == nullptr ? USE_MPI : 1;
}
