// Calls Kokkos from the lines that are marked `at:`, which source_lines_test.cpp must find again.
// Each argument is a library to load, call and unload.
#include <dlfcn.h>
#include <unistd.h>

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

namespace Kokkos {

/// Kokkos 3.4 tells no tool of a fence. Inlined by Clang, this would lose its namespace.
[[gnu::noinline]] void fence_with_event() {
#if KOKKOS_VERSION >= 30600
  fence("wait");
#else
  using Begin = void (*)(const char*, std::uint32_t, std::uint64_t*);
  std::uint64_t id = 0;
  reinterpret_cast<Begin>(dlsym(RTLD_DEFAULT, "kokkosp_begin_fence"))("wait", 0, &id);
  reinterpret_cast<void (*)(std::uint64_t)>(dlsym(RTLD_DEFAULT, "kokkosp_end_fence"))(id);
#endif
}

/// For the libraries, which then need none of Kokkos's headers.
void empty_region(const char* name) {
  Profiling::pushRegion(name);
  Profiling::popRegion();
}

}  // namespace Kokkos

namespace app {

using Range = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
using Field = Kokkos::View<double*, Kokkos::HostSpace>;

struct Nothing {
  void operator()(int /*index*/) const {}
};

template <class Body>
void launch(const std::string& label, const Body& body) {
  Kokkos::parallel_for(label, Range(0, 1), body);
}

template <class Body>
void par_for(const std::string& label, const Body& body) {
  launch(label, body);
}

void plain_calls() {
  const Field from("from", 8);  // at: allocation
  const Field to("to", 8);
  Kokkos::parallel_for("plain", Range(0, 8), [=](int i) { from(i) = 1; });  // at: kernel
  Kokkos::deep_copy(to, from);                                              // at: copy
  Kokkos::fence_with_event();                                               // at: fence
  const auto lambda = [] {
    Kokkos::parallel_for("in lambda", Range(0, 1), Nothing());  // at: lambda
  };
  lambda();
}

void wrapped_calls() {
  par_for("wrapped 1", Nothing());
  par_for("wrapped 2", [](int) {});  // at: wrapped
  par_for("wrapped 3", Nothing());
}

void several_labels() {
  for (const char* label : {"x", "y", "z"})
    Kokkos::parallel_for(label, Range(0, 1), Nothing());  // at: loop
}

void two_places() {
  for (int step = 0; step < 50; ++step) {
    for (int stage = 0; stage < 3; ++stage) par_for("shared", Nothing());  // at: often
    Kokkos::parallel_for("shared", Range(0, 1), Nothing());                // at: seldom
  }
}

bool call_library(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  // A relative path must not be taken from the working directory of a later moment.
  if (library == nullptr || chdir("..") != 0) return false;
  reinterpret_cast<void (*)()>(dlsym(library, "library_work"))();
  return dlclose(library) == 0;
}

}  // namespace app

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  app::plain_calls();
  app::wrapped_calls();
  app::several_labels();
  app::several_labels();
  app::several_labels();
  app::two_places();
  for (int index = 1; index < argc; ++index) {
    if (!app::call_library(argv[index])) return 1;
  }
}
