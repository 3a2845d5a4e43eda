// The findings on Views: `leak`, `repeated-allocation` and `needless-initialization`.
#include "base/text/units.hpp"
#include "cli/analysis/findings/adviser.hpp"

namespace kp {
namespace {

/// What one core takes to fill memory that it has already.
constexpr double fill_seconds_per_byte = 1 / 10e9;

/// The part of a View's initialization that would go. Its page faults only move, to the first
/// kernel that writes the View. But Kokkos may zero it on one thread, and that kernel has them all.
double share_saved(const ViewUse& use, const Hardware& hardware) {
  if (use.page_fault_seconds == 0) return 1;
  const double writing = static_cast<double>(use.bytes) * fill_seconds_per_byte;
  const bool was_serial = use.initialization_seconds > 0.7 * use.page_fault_seconds;
  const double threads = was_serial ? std::max(1U, std::min(hardware.threads, hardware.cores)) : 1;
  return 1 - use.page_fault_seconds / (writing + use.page_fault_seconds) / threads;
}

void check_leak(Adviser& adviser, const std::string& name, const ViewRow& view) {
  if (view.leaked.bytes == 0 || !adviser.summary.complete) return;
  adviser.add_for_all_ranks(
      "leak", name, view.use.sites,
      bytes_text(view.leaked.bytes) + " in " + counted(view.leaked.allocations, "allocation") +
          " was never freed",
      adviser.summary.run.finalized
          ? "Let each View and its owner go out of scope before "
            "Kokkos::finalize, and pair kokkos_malloc with kokkos_free."
          : "The program exited without Kokkos::finalize: let its Views go out "
            "of scope, and finalize.");
  adviser.findings.back().bytes = view.leaked.bytes;
}

bool check_repeated_allocation(Adviser& adviser, const std::string& name, const ViewUse& use) {
  constexpr double least_reallocations = 10;
  // For Kokkos's record and label, malloc and free. On a GPU it also copies a header, and fences.
  const bool is_on_gpu = use.allocator_seconds > 0 && use.fresh_bytes == 0;
  const double bookkeeping_seconds = is_on_gpu ? 6e-6 : 300e-9;
  const Summary& summary = adviser.summary;
  const auto again = static_cast<double>(use.reallocations);
  // Many threads can fault more pages than one could in the whole run.
  const double faults =
      std::min(use.page_fault_seconds, std::max(0.0, summary.seconds - use.allocator_seconds));
  // An initialization has the page faults in it.
  const double filling = std::max(use.initialization_seconds + use.destruction_seconds, faults);
  const double seconds = summary.per_rank((filling + use.allocator_seconds) *
                                              ratio(again, static_cast<double>(use.allocations)) +
                                          again * bookkeeping_seconds);
  if (summary.per_rank(again) < least_reallocations || !adviser.matters(seconds)) return false;
  // Threads share the page faults, but in part they wait for each other's.
  const bool has_shared_faults = faults > 0 && faults >= filling && summary.hardware.threads != 1;
  const bool may_need_zeros =
      use.initialization_seconds > 1.3 * (use.page_fault_seconds + use.allocator_seconds);
  const bool is_new_memory = use.fresh_bytes > use.bytes / 2;
  adviser.add_for_all_ranks(
      "repeated-allocation", name, use.sites,
      "Allocated " + counted(use.allocations, "time") + ", " + bytes_text(use.bytes) + " in all" +
          (is_new_memory ? ", and its pages fault in anew each time" : ""),
      std::string("Allocate it once, outside the loop and at the largest size that it will need. "
                  "If that is not known, double it when it is too small.") +
          (use.initializations > 0 ? " If its zeros are used, set them with deep_copy." : ""),
      {seconds, has_shared_faults || may_need_zeros});
  return true;
}

void check_initialization(Adviser& adviser, const std::string& name, const ViewRow& view) {
  // An initialization that nothing shows to be needless must be dearer: the zeros may be used.
  constexpr double least_share = 0.05;
  constexpr double least_seconds = 5e-3;
  const Summary& summary = adviser.summary;
  const double all = summary.per_rank(view.use.initialization_seconds);
  const double saved = all * share_saved(view.use, summary.hardware);
  // An older profile does not say what was page faults.
  const bool is_upper_bound = summary.hardware.cores == 0 ||
                              (view.use.page_fault_seconds > 0 && summary.hardware.threads != 1);
  const double overwritten =
      saved * std::min(1.0, ratio(static_cast<double>(view.overwritten),
                                  static_cast<double>(view.use.initializations)));
  const std::string idiom =
      "allocate it with Kokkos::view_alloc(Kokkos::WithoutInitializing, label).";
  if (adviser.matters(overwritten)) {
    adviser.add_for_all_ranks(
        "needless-initialization", name, view.use.sites,
        "Initialized and then wholly copied over, " + counted(view.overwritten, "time"),
        "If no host code reads it in between, " + idiom, {overwritten, is_upper_bound});
  } else if (adviser.matters(saved, least_share, least_seconds)) {
    adviser.add("needless-initialization", name, view.use.sites,
                "Initializing it takes " + rounded_text(percent(all, summary.run_seconds.mean())) +
                    "% of the run" +
                    (saved < all / 2 ? ", though most of that is page faults, which stay" : ""),
                "If every entry is written before it is read, " + idiom, {saved, is_upper_bound});
  }
}

}  // namespace

void check_views(Adviser& adviser) {
  for (const auto& [name, view] : adviser.summary.view_rows) {
    check_leak(adviser, name, view);
    if (!is_kokkos_own(name) && !check_repeated_allocation(adviser, name, view.use))
      check_initialization(adviser, name, view);
  }
}

}  // namespace kp
