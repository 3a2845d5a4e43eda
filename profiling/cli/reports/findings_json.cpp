// A finding gives only its subject's name, which several rows can have: a kernel and the region
// around it, or a View and each copy into it. This file works out which row is meant.
#include "cli/reports/findings_json.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "cli/reports/accounts_json.hpp"

namespace kp {
namespace {

/// The lists of the report's JSON that may have a finding's row, the likeliest first.
std::vector<std::string_view> lists_for(std::string_view id) {
  if (id == "leak") return {"leaks"};
  if (id == "repeated-allocation" || id == "needless-initialization") return {"views"};
  if (id == "useless-copy" || id == "small-copies" || id == "pageable-copy") return {"copies"};
  if (id == "idle-fence") return {"fences"};
  if (id == "gpu-idle") return {"regions", "host_functions", "fences"};
  if (id == "host-code") return {"regions", "host_functions"};
  return {"kernels", "regions", "host_functions"};
}

class SubjectRows {
 public:
  struct Row {
    std::string_view list;
    std::size_t index = 0;
    const Sites* sites = nullptr;
    /// The ways in which a finding would count this row's calls, such as `3 fills`.
    std::vector<std::string> counts{};
  };

  explicit SubjectRows(const Summary& summary) : site_names_(summary.site_names) {
    add_spans("kernels", summary.kernels);
    add_spans("regions", summary.regions);
    add_spans("host_functions", summary.host_functions);
    for (std::size_t index = 0; index < summary.copies.size(); ++index)
      add_copy(summary.copies[index], index);
    for (std::size_t index = 0; index < summary.fences.size(); ++index)
      add_fence(summary.fences[index], index);
    for (std::size_t index = 0; index < summary.leak_rows.size(); ++index)
      add(summary.leak_rows[index].view, {"leaks", index});
    std::size_t index = 0;
    for (const auto& [name, view] : summary.view_rows) add(name, {"views", index++});
  }

  /// Of the rows with the subject's name, the one whose calls and source lines the finding gives.
  /// A rule reports a row only once, so rows that are alike in those go to its findings in turn.
  const Row* take(const Finding& finding) {
    const Row* best = nullptr;
    const auto fit = [&](const Row& row) {
      return std::tuple(is_counted_in(finding, row), has_first_site_of(finding, row),
                        taken_.count({finding.id, &row}) == 0);
    };
    for (const std::string_view list : lists_for(finding.id)) {
      const auto [first, end] = rows_.equal_range({list, finding.subject});
      for (auto entry = first; entry != end; ++entry) {
        if (best == nullptr || fit(entry->second) > fit(*best)) best = &entry->second;
      }
    }
    taken_.emplace(finding.id, best);
    return best;
  }

 private:
  void add(std::string_view name, const Row& row) { rows_.emplace(std::pair(row.list, name), row); }

  void add_spans(std::string_view list, const std::vector<JobRow>& spans) {
    for (std::size_t index = 0; index < spans.size(); ++index)
      add(spans[index].label, {list, index, &spans[index].sites});
  }

  void add_copy(const CopyRow& copy, std::size_t index) {
    Row row{"copies", index, &copy.sites};
    row.counts = {copy.fill ? counted(copy.useful.calls, "fill")
                            : counted(copy.useful.calls, "deep copy", "deep copies"),
                  counted(copy.useless.calls, "deep copy", "deep copies") + " moved nothing"};
    // A finding names the destination, unless that is a plain variable or the source is pageable.
    add(copy.to, row);
    if (is_scalar_side(copy.to) ||
        (copy.to_space != "Host" && copy.metrics.number(metric::pageable_bytes) > 0))
      add(copy.from, row);
  }

  void add_fence(const FenceRow& fence, std::size_t index) {
    if (fence.origin == FenceOrigin::application)
      add(fence.name, {"fences", index, &fence.sites, {counted(fence.busy_waits.calls, "fence")}});
  }

  static bool is_counted_in(const Finding& finding, const Row& row) {
    return std::any_of(row.counts.begin(), row.counts.end(), [&](const std::string& count) {
      return contains(' ' + finding.evidence, ' ' + count);
    });
  }

  bool has_first_site_of(const Finding& finding, const Row& row) const {
    if (finding.sites.empty() || row.sites == nullptr) return false;
    const SourceLine& wanted = finding.sites.front().place;
    const std::vector<SiteRow> sites = site_names_.rows(*row.sites);
    return std::any_of(sites.begin(), sites.end(), [&](const SiteRow& site) {
      return std::tie(site.place.file, site.place.line, site.place.function) ==
             std::tie(wanted.file, wanted.line, wanted.function);
    });
  }

  const SiteNames& site_names_;
  std::multimap<std::pair<std::string_view, std::string_view>, Row> rows_;  ///< By list and name.
  std::set<std::pair<std::string, const Row*>> taken_;                      ///< By finding's id.
};

}  // namespace

JsonValue findings_json(const Summary& summary, const std::vector<Finding>& findings) {
  SubjectRows rows(summary);
  return array_of(findings, [&](const Finding& finding) {
    JsonValue item{{"id", finding.id},           {"subject", finding.subject},
                   {"advice", finding.advice()}, {"evidence", finding.evidence},
                   {"seconds", finding.seconds}, {"upper_bound", finding.is_upper_bound},
                   {"bytes", finding.bytes},     {"sites", sites_json(finding.sites)}};
    if (const SubjectRows::Row* row = rows.take(finding))
      item["row"] = {{"list", row->list}, {"index", row->index}};
    return item;
  });
}

}  // namespace kp
