// The findings on copies and fences.
#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/findings/adviser.hpp"

namespace kp {
namespace {

/// A copy to a plain variable is known by its source.
const std::string& view_of(const CopyRow& copy) {
  return is_scalar_side(copy.to) ? copy.from : copy.to;
}

void check_useless_copies(Adviser& adviser, const CopyRow& copy) {
  const Saving saving = adviser.saving_without(copy.useless);
  if (!adviser.matters(saving.seconds)) return;
  adviser.add_for_all_ranks("useless-copy", view_of(copy), copy.useless_sites,
                            counted(copy.useless.calls, "deep copy", "deep copies") +
                                " moved nothing (" + count_text(copy.empty.calls) + " empty, " +
                                count_text(copy.onto_itself.calls) + " onto the source itself)" +
                                (copy.has_fences ? ", but still fenced" : ""),
                            "Skip the copy where the View is empty or both data() pointers are "
                            "equal, as a host mirror's can be.",
                            saving);
}

void check_small_copies(Adviser& adviser, const CopyRow& copy) {
  constexpr double small_bytes = 1024;
  constexpr double least_copies = 100;
  const std::uint64_t calls = copy.useful.calls;
  const double bytes_each = ratio(static_cast<double>(copy.bytes), static_cast<double>(calls));
  const Saving saving = adviser.saving_without(copy.useful);
  if (adviser.summary.per_rank(calls) < least_copies || bytes_each > small_bytes ||
      !adviser.matters(saving.seconds))
    return;
  // A copy into a variable waits in any case.
  const bool can_skip_fences = copy.has_fences && !is_scalar_side(copy.to);
  adviser.add_for_all_ranks(
      "small-copies", view_of(copy), copy.sites,
      (copy.fill ? counted(calls, "fill") : counted(calls, "deep copy", "deep copies")) +
          " of about " + bytes_text(bytes_each) + " each",
      std::string(copy.fill ? "Set the value in a kernel that runs anyway, or fill many at once"
                            : "Gather such values in one View and copy that once") +
          (can_skip_fences ? ". Passing deep_copy an execution space saves only its fences." : "."),
      saving);
}

/// Of PCI Express in the generation that came with the GPU.
double pinned_bytes_per_second(const Hardware& hardware) {
  const double architecture =
      hardware.gpus.empty() ? 8
                            : parse_number(hardware.gpus.begin()->second.architecture).value_or(8);
  return architecture >= 9 ? 50e9 : architecture >= 8 ? 25e9 : 12e9;
}

void check_pageable_copies(Adviser& adviser, const CopyRow& copy) {
  // Pinning memory costs about as much as two copies save, and small copies are all latency.
  constexpr double least_copies = 5;
  constexpr double least_bytes_each = 256 << 10;
  constexpr double least_speed_up = 1.5;
  const Summary& summary = adviser.summary;
  const double bytes = copy.metrics.number(metric::pageable_bytes);
  const double seconds = copy.metrics.number(metric::pageable_seconds);
  const double if_pinned = bytes / pinned_bytes_per_second(summary.hardware);
  const double saved = summary.per_rank(seconds - if_pinned);
  if (summary.per_rank(copy.useful.calls) < least_copies ||
      bytes < least_bytes_each * static_cast<double>(copy.useful.calls) ||
      seconds < least_speed_up * if_pinned || !adviser.matters(saved))
    return;
  adviser.add_for_all_ranks(
      "pageable-copy", copy.to_space == "Host" ? copy.to : copy.from, copy.sites,
      counted(copy.useful.calls, "deep copy", "deep copies") + " moved " + bytes_text(bytes) +
          " at only " + bytes_text(bytes / seconds) + "/s, since its host memory is pageable",
      "Allocate it once, in pinned memory: "
      "Kokkos::create_mirror_view(Kokkos::SharedHostPinnedSpace(), view).",
      {saved, true});  // The link may be slower than the GPU could use.
}

void check_idle_fences(Adviser& adviser, const FenceRow& fence) {
  constexpr double longest_empty_fence_seconds = 50e-6;
  Saving saving = adviser.saving_without(fence.idle_waits);
  if (!adviser.matters(saving.seconds)) return;
  const double each = ratio(fence.idle.seconds, static_cast<double>(fence.idle.calls));
  saving.is_upper_bound = saving.is_upper_bound || each >= longest_empty_fence_seconds;
  adviser.add_for_all_ranks(
      "idle-fence", fence.name, fence.idle_sites,
      counted(fence.idle.calls, "fence") + " of about " + seconds_text(each) +
          " each followed another with no Kokkos kernel or copy between",
      each < longest_empty_fence_seconds
          ? "Remove this Kokkos::fence, unless it is for work from outside Kokkos."
          : "That is long for an empty fence: keep this Kokkos::fence if it waits for work from "
            "outside Kokkos, such as cuBLAS's, and else remove it.",
      saving);
}

void check_starving_fences(Adviser& adviser, const FenceRow& fence) {
  constexpr double least_fences = 10;
  constexpr double least_share = 0.03;  // Some of a program's fences are needed.
  const Waits& waits = fence.busy_waits;
  const Saving saving = adviser.saving_without(waits);
  if (fence.origin != FenceOrigin::application || !adviser.summary.is_device_timed() ||
      adviser.summary.per_rank(waits.calls) < least_fences ||
      !adviser.matters(saving.seconds, least_share))
    return;
  adviser.add_for_all_ranks(
      "gpu-idle", fence.name, fence.sites,
      "After each of " + counted(waits.calls, "fence") +
          ", the GPU has no work until the host's next launch",
      "Kernels on one execution space run in order without a fence. Keep it only before MPI or "
      "host code reads their results.",
      saving);
}

void check_reduction(Adviser& adviser, const std::string& kernel, const Waits& waits) {
  constexpr double least_reductions = 10;
  const Summary& summary = adviser.summary;
  const Saving saving = adviser.saving_without(waits);
  // On the host, a reduction has its result when it returns, wherever that goes.
  if (summary.timing == TimingMethod::host || is_kokkos_own(kernel) ||
      summary.per_rank(waits.calls) < least_reductions || !adviser.matters(saving.seconds))
    return;
  Sites sites;
  for (const JobRow& row : summary.kernels) {
    if (row.label == kernel) sites += row.sites;
  }
  adviser.add_for_all_ranks(
      "blocking-reduction", kernel, sites,
      "The host waited " + counted(waits.calls, "time") +
          " because the result is a scalar, and the GPU then ran out of work",
      "Reduce into a View and read it later, or combine several reductions in one parallel_reduce.",
      saving);
}

}  // namespace

void check_waits(Adviser& adviser) {
  const Summary& summary = adviser.summary;
  for (const CopyRow& copy : summary.copies) {
    if (is_kokkos_own(copy.to) || is_kokkos_own(copy.from)) continue;
    check_useless_copies(adviser, copy);
    check_small_copies(adviser, copy);
    check_pageable_copies(adviser, copy);
  }
  for (const FenceRow& fence : summary.fences) {
    check_idle_fences(adviser, fence);
    check_starving_fences(adviser, fence);
  }
  for (const auto& [kernel, waits] : summary.reduction_waits)
    check_reduction(adviser, kernel, waits);
}

}  // namespace kp
