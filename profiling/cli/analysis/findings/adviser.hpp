// What the rules share. Each file beside this one has the rules on one kind of subject.
#pragma once

#include "cli/analysis/findings/findings.hpp"

namespace kp {

/// Of the average rank.
struct Saving {
  double seconds = 0;
  bool is_upper_bound = false;
};

class Adviser {
 public:
  explicit Adviser(const Summary& of_run) : summary(of_run) {}

  /// Whether it is worth a person's attention. The share is of the run as it would be without kp.
  bool matters(double seconds, double least_share = 0.01, double least_seconds = 100e-6) const;

  /// What the run would gain without these.
  Saving saving_without(const Waits& waits) const;
  /// Whether the profile says where the host was while the GPU was idle, and why.
  bool knows_gpu_idle() const;
  bool is_oversubscribed() const {
    return summary.hardware.cores > 0 && summary.hardware.threads > summary.hardware.cores;
  }

  /// `evidence` is a sentence without its full stop.
  void add(std::string_view id, const std::string& subject, const Sites& sites,
           const std::string& evidence, const std::string& remedy, Saving saving = {});
  /// The same, for evidence that has counts or sums over all ranks.
  void add_for_all_ranks(std::string_view id, const std::string& subject, const Sites& sites,
                         std::string evidence, const std::string& remedy, Saving saving = {});
  /// For one that rests on uneven times. Other work on the same cores makes times uneven too, and
  /// no change to the program cures that.
  void doubt_if_cores_were_shared(Finding& finding) const;

  const Summary& summary;
  std::vector<Finding> findings;
};

/// Whether the application can change how the kernel is launched.
inline bool is_applications(const JobRow& kernel) {
  return is_kernel(kernel.kind) && (kernel.is_type_name || !is_kokkos_own(kernel.label));
}

void check_views(Adviser& adviser);
void check_waits(Adviser& adviser);
void check_labels(Adviser& adviser);

// These need the kernels' real times, and not those of their launches.
void check_kernels(Adviser& adviser);
void check_threads(Adviser& adviser);
void check_host_code(Adviser& adviser);
std::vector<Finding> find_imbalance(const Summary& summary);
std::vector<Finding> find_slowdowns(const Summary& summary);

}  // namespace kp
