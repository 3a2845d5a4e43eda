// kp_scaling_job SIZE DIMENSION...: a run on the mock Kokkos whose number of events is proportional
// to SIZE, and which is large in the named dimensions.
#include <future>
#include <map>
#include <thread>

#include "support/mock_kokkos.hpp"

namespace kp::test {
namespace {

/// All of one length, so that the text grows just as the number of labels does.
std::string numbered(const std::string& name, unsigned number) {
  return name + ' ' + std::to_string(1'000'000 + number);
}

void labels(const MockKokkos& kokkos, unsigned size) {
  for (unsigned step = 0; step < 2; ++step) {
    for (unsigned number = 0; number < size; ++number) {
      kokkos.region(numbered("region", number));
      kokkos.parallel_for(numbered("kernel", number));
      kokkos.fence(numbered("fence", number));
      kokkos.tool.profile_event(numbered("mark", number).c_str());
    }
  }
}

/// Few labels in many combinations: the digits of a number, as regions around one kernel.
void paths(const MockKokkos& kokkos, unsigned size) {
  constexpr unsigned base = 8;
  constexpr unsigned levels = 5;
  for (unsigned path = 0; path < size; ++path) {
    for (unsigned level = 0, rest = path; level < levels; ++level, rest /= base)
      kokkos.push(numbered("branch", rest % base));
    kokkos.parallel_for("leaf");
    for (unsigned level = 0; level < levels; ++level) kokkos.pop();
  }
}

/// Labels inside kernels and copies. On a GPU each reduction holds a fence, which the profile names
/// after that reduction.
void nested_labels(const MockKokkos& kokkos, unsigned size) {
  for (unsigned number = 0; number < size; ++number) {
    kokkos.parallel_reduce(numbered("reduction", number), [&] {
      kokkos.fence("Kokkos::parallel_reduce: fence due to result being value, not view");
    });
    kokkos.copy("to", "from", 8, [&] { kokkos.parallel_for(numbered("fill", number)); });
  }
}

/// All are alive at once. They take turns, so that the work does not depend on the scheduler.
void threads(const MockKokkos& kokkos, unsigned size) {
  std::promise<void> all_have_worked;
  const std::shared_future<void> may_end = all_have_worked.get_future();
  std::vector<std::promise<void>> has_worked(size);
  std::vector<std::thread> workers;
  workers.reserve(size);
  for (std::promise<void>& own_turn : has_worked) {
    const std::future<void> turn = own_turn.get_future();
    workers.emplace_back([&kokkos, &own_turn, may_end] {
      kokkos.region("task", [&] {
        kokkos.parallel_for("on the host", {}, serial_device);
        for (int step = 0; step < 4; ++step) {
          kokkos.parallel_for("on the GPU");
          kokkos.fence("wait");
        }
      });
      own_turn.set_value();
      may_end.wait();
    });
    turn.wait();
  }
  all_have_worked.set_value();
  for (std::thread& worker : workers) worker.join();
}

/// Each thread ends with its region open, and the main thread pops that.
void handed_over_regions(const MockKokkos& kokkos, unsigned size) {
  for (unsigned task = 0; task < size; ++task) {
    std::thread([&] { kokkos.push("task"); }).join();
    kokkos.pop();
  }
}

/// Half of them stop in the order in which they started, and the others never.
void sections(const MockKokkos& kokkos, unsigned size) {
  std::vector<std::uint32_t> ids(size);
  for (unsigned number = 0; number < size; ++number)
    ids[number] = kokkos.start_section(numbered("section", number));
  for (unsigned number = 0; number < size; number += 2) {
    kokkos.tool.stop_profile_section(ids[number]);
    kokkos.tool.destroy_profile_section(ids[number]);
  }
}

/// Each raises the peak, and half of them are never freed.
void views(const MockKokkos& kokkos, unsigned size) {
  const auto address_of = [](unsigned number) { return std::uintptr_t{number + 1} << 12U; };
  for (unsigned number = 0; number < size; ++number) {
    const std::string view = numbered("view", number);
    kokkos.allocate(view, address_of(number), 1024);
    kokkos.parallel_for("Kokkos::View::initialization [" + view + ']');
    kokkos.copy(view, "source", 1024);
    kokkos.tool.dual_view_sync(view.c_str(), pointer_to(address_of(number)), true);
  }
  for (unsigned number = 0; number < size; number += 2)
    kokkos.free(numbered("view", number), address_of(number), 1024);
}

/// A region with the step's number, which is never popped.
void depth(const MockKokkos& kokkos, unsigned size) {
  for (unsigned step = 0; step < size; ++step) {
    kokkos.push(numbered("step", step));
    kokkos.parallel_for("work");
    kokkos.allocate("state", std::uintptr_t{step + 1} << 12U, 1024, "Cuda");
  }
}

/// What one rank of many does: `size` is its number, and some of its labels are its own.
void rank(const MockKokkos& kokkos, unsigned size) {
  for (const std::string& label : {std::string("on all ranks"), numbered("on rank", size)}) {
    kokkos.region(label, [&] { kokkos.parallel_for(label); });
    kokkos.tool.stop_profile_section(kokkos.start_section(label));
    kokkos.allocate(label, label.size(), 1024);
    kokkos.copy(label, "source", 1024);
    kokkos.fence(label);
  }
}

}  // namespace
}  // namespace kp::test

int main(int argc, char** argv) {
  using namespace kp::test;
  const std::map<std::string, void (*)(const MockKokkos&, unsigned)> jobs{
      {"labels", labels},     {"paths", paths},
      {"threads", threads},   {"nested_labels", nested_labels},
      {"sections", sections}, {"handed_over_regions", handed_over_regions},
      {"views", views},       {"depth", depth},
      {"rank", rank}};
  // With a threshold, space-time-stack's rows would depend on times.
  MockOptions options = MockOptions::gpu();
  options.arguments = MockOptions::no_threshold().arguments;
  MockKokkos kokkos(options);
  kokkos.initialize();
  for (int word = 2; word < argc; ++word)
    jobs.at(argv[word])(kokkos, static_cast<unsigned>(std::stoul(argv[1])));
  kokkos.finalize();
}
