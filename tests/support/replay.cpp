#include "support/replay.hpp"

#include <map>
#include <sstream>
#include <stdexcept>

#include "support/text.hpp"

namespace kp::test {
namespace {

/// The arguments of one line, after its time, its thread and the callback's name.
class Event {
 public:
  explicit Event(const std::string& line) {
    std::istringstream stream(line + '\t');
    for (std::string field; std::getline(stream, field, '\t');) fields_.push_back(field);
  }

  const std::string& name() const { return fields_.at(2); }
  const char* text(std::size_t index) const { return fields_.at(index + 3).c_str(); }
  std::uint64_t number(std::size_t index) const { return std::stoull(text(index), nullptr, 0); }
  const void* pointer(std::size_t index) const { return pointer_to(number(index)); }
  abi::SpaceHandle space(std::size_t index) const { return space_handle(text(index)); }

 private:
  std::vector<std::string> fields_;
};

}  // namespace

std::string recorded_stream(const std::string& name) {
  const Outcome gzip =
      Sandbox().run({"gzip", "-dc", source_path("tests/data/streams/" + name + ".tsv.gz")});
  if (gzip.status != 0) throw std::runtime_error(gzip.err);
  return gzip.out;
}

void replay(const MockKokkos& kokkos, const std::string& stream) {
  const abi::Callbacks& tool = kokkos.tool;
  std::map<std::uint64_t, std::uint64_t> tool_ids;
  std::map<std::string, std::function<void(const Event&)>> send{
      {"init_library", [](const Event&) {}},
      {"finalize_library", [](const Event&) {}},
      {"declare_metadata", [&](const Event& e) { tool.declare_metadata(e.text(0), e.text(1)); }},
      {"push_profile_region", [&](const Event& e) { tool.push_profile_region(e.text(0)); }},
      {"pop_profile_region", [&](const Event&) { tool.pop_profile_region(); }},
      {"allocate_data",
       [&](const Event& e) {
         tool.allocate_data(e.space(0), e.text(1), e.pointer(2), e.number(3));
       }},
      {"deallocate_data",
       [&](const Event& e) {
         tool.deallocate_data(e.space(0), e.text(1), e.pointer(2), e.number(3));
       }},
      {"begin_deep_copy",
       [&](const Event& e) {
         tool.begin_deep_copy(e.space(0), e.text(1), e.pointer(2), e.space(3), e.text(4),
                              e.pointer(5), e.number(6));
       }},
      {"end_deep_copy", [&](const Event&) { tool.end_deep_copy(); }},
  };
  const auto add_pair = [&](const std::string& name, auto begin, auto end) {
    send["begin_" + name] = [&tool_ids, begin](const Event& e) {
      begin(e.text(0), static_cast<std::uint32_t>(e.number(1)), &tool_ids[e.number(2)]);
    };
    send["end_" + name] = [&tool_ids, end](const Event& e) { end(tool_ids.at(e.number(0))); };
  };
  add_pair("parallel_for", tool.begin_parallel_for, tool.end_parallel_for);
  add_pair("parallel_reduce", tool.begin_parallel_reduce, tool.end_parallel_reduce);
  add_pair("parallel_scan", tool.begin_parallel_scan, tool.end_parallel_scan);
  add_pair("fence", tool.begin_fence, tool.end_fence);

  for (const std::string& line : lines_of(stream)) {
    const Event event(line);
    send.at(event.name())(event);
  }
}

}  // namespace kp::test
