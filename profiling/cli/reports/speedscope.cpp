#include "cli/reports/speedscope.hpp"

#include <map>

#include "base/text/escape.hpp"
#include "base/text/units.hpp"
#include "cli/analysis/stacks.hpp"

namespace kp {

std::string to_speedscope(const Summary& summary) {
  const auto append = [](std::string& list, const std::string& item) {
    list += (list.empty() ? "" : ",") + item;
  };
  std::map<std::string_view, std::size_t> frame_by_name;
  std::string frames;
  std::string samples;
  std::string weights;
  double total = 0;
  for_each_stack(summary, [&](const Stack& stack, double seconds) {
    std::string sample;
    for (const std::string_view name : stack) {
      const auto [frame, is_new] = frame_by_name.try_emplace(name, frame_by_name.size());
      if (is_new) append(frames, R"({"name":)" + json_string(printable(name)) + '}');
      append(sample, std::to_string(frame->second));
    }
    append(samples, '[' + sample + ']');
    append(weights, std::to_string(seconds * 1e6));
    total += seconds * 1e6;
  });
  const std::size_t ranks = summary.rank_count();
  const std::string name = ranks > 1 ? "mean of " + counted(ranks, "rank") : "run";
  return R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"kp",)"
         R"("shared":{"frames":[)" +
         frames + R"(]},"profiles":[{"type":"sampled","name":)" + json_string(name) +
         R"(,"unit":"microseconds","startValue":0,"endValue":)" + std::to_string(total) +
         R"(,"samples":[)" + samples + R"(],"weights":[)" + weights + "]}]}\n";
}

}  // namespace kp
