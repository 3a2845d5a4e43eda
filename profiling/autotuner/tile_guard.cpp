#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "autotuner/tiles.hpp"
#include "autotuner/variable.hpp"
#include "base/settings.hpp"
#include "base/text/strings.hpp"
#include "kokkos/metadata.hpp"
#include "kp/output.hpp"

namespace kp::tuning {
namespace {

/// A process can hold several copies of Kokkos, and a request does not say whose it is.
std::atomic<bool> has_sound_kokkos{false};
std::atomic<bool> has_faulty_kokkos{false};

}  // namespace

void notice_kokkos_version(std::string_view version) {
  (recounts_tiles(version) ? has_sound_kokkos : has_faulty_kokkos) = true;
}

void stop_if_tiles_are_unsafe(const char* name, const abi::VariableInfo& info) noexcept {
  if (!ends_with(name, "_tile_size_0") || (has_sound_kokkos && !has_faulty_kokkos)) return;
  try {
    const Variable variable = Variable::output(name, info);
    if (variable.role != Variable::Role::tile_size) return;
    if (read_switch(setting::tuner_trust_tiles).value_or(false)) return;
    warn("stopping before the kernel \"" + printable_label(variable.kernel) +
         "\" runs. Kokkos is asking the autotuner for its MDRange tiles, and miscounts tiles that "
         "come from a tool: the kernel would visit points many times or not at all, and give "
         "wrong results.");
    warn(
        "either run without --kokkos-tune-internals and KOKKOS_TUNE_INTERNALS, or give this "
        "policy all its tile sizes, or launch it with kp::tuned_for or kp::tuned_reduce from "
        "kp/tuned.hpp, or use Kokkos 5.2.2 or later. If you know that your Kokkos has the fault "
        "fixed, set " +
        std::string(setting::tuner_trust_tiles.variable) + "=on.");
  } catch (...) {
    std::fputs("kp: stopping, because Kokkos would miscount the tiles that it asks for\n", stderr);
  }
  // Exit handlers would finalize Kokkos inside a launch, and `abort` would dump a core per rank.
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace kp::tuning
