#include "common/tool-support/timelines/consumers.hpp"

#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "base/text/format.hpp"
#include "base/text/strings.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

/// The output of `command`, run where the file `trace.json` holds `trace`.
std::string consume(const std::string& trace, const std::vector<std::string>& command) {
  const Sandbox folder;
  folder.write("trace.json", trace);
  const Outcome outcome = folder.run(command);
  if (outcome.status != 0 || !outcome.err.empty()) {
    throw std::runtime_error("the trace was not accepted: " + outcome.err.substr(0, 2000));
  }
  return outcome.out;
}

/// A value of protobuf's text format.
std::string unquoted(const std::string& value) {
  if (value.front() != '"') return value;
  std::string text;
  for (std::size_t at = 1; at + 1 < value.size(); ++at) {
    if (value[at] != '\\') {
      text += value[at];
    } else if (std::isdigit(value[++at]) != 0) {
      text += static_cast<char>(std::stoi(value.substr(at, 3), nullptr, 8));
      at += 2;
    } else {
      text += value[at] == 'n' ? '\n' : value[at];
    }
  }
  return text;
}

/// Such as `rank 0, thread 0`, by uuid. Throws if an event comes before its track's descriptor.
std::map<std::string, std::string> track_names(const std::vector<Packet>& packets) {
  std::map<std::string, std::string> names;
  for (Packet packet : packets) {
    if (packet.count("track_event.type") > 0) {
      if (names.count(packet["track_event.track_uuid"]) > 0) continue;
      throw std::runtime_error("an event has no track");
    }
    const std::string& parent = packet["track_descriptor.parent_uuid"];
    const std::string name = parent.empty()
                                 ? packet["track_descriptor.process.process_name"]
                                 : names.at(parent) + ", " + packet["track_descriptor.name"] +
                                       packet["track_descriptor.thread.thread_name"];
    if (!names.emplace(packet["track_descriptor.uuid"], name).second) {
      throw std::runtime_error("two tracks have the same uuid");
    }
  }
  return names;
}

}  // namespace

bool has_speedscope() { return *KP_SPEEDSCOPE != '\0'; }
bool has_protoc() { return *KP_PROTOC != '\0'; }

std::vector<Drawn> drawn_by_speedscope(const std::string& trace) {
  const std::string script =
      source_path("tests/common/tool-support/timelines/speedscope/import.cjs");
  std::vector<Drawn> slices;
  for (const nlohmann::json& frame :
       nlohmann::json::parse(consume(trace, {KP_NODE, script, KP_SPEEDSCOPE, "trace.json"}))) {
    std::string where = frame.at("track").get<std::string>() + ": " +
                        joined(frame.at("names").get<std::vector<std::string>>(), "/");
    // speedscope adds the ids to a track's name, and the arguments to a frame's.
    where = replaced(where, R"( \([pt]id \d+\))", "");
    where = replaced(where, R"( \{"unfinished":true\})", " (unfinished)");
    slices.push_back({where, std::llround(frame.at("microseconds").get<double>() * 1000)});
  }
  return slices;
}

std::vector<Packet> decoded_by_protoc(const std::string& trace) {
  const std::string text = consume(
      trace, {"sh", "-c", R"("$0" --proto_path="$1" --decode=Trace trace.proto <trace.json)",
              KP_PROTOC, source_path("tests/common/tool-support/timelines")});
  std::vector<Packet> packets;
  std::vector<std::string> path;
  std::string argument;
  for (const std::string& indented : lines_of(text)) {
    const std::string line(trimmed(indented));
    const std::string field = line.substr(0, line.find_first_of(": "));
    if (std::isdigit(field.front()) != 0) throw std::runtime_error("unknown field " + line);
    if (indented == "packet {") {
      packets.emplace_back();
    } else if (line == "}") {
      if (!path.empty()) path.pop_back();
    } else if (line == field + " {") {
      path.push_back(field);
    } else if (const std::string value = unquoted(line.substr(field.size() + 2)); path.empty()) {
      packets.back()[field] = value;
    } else if (path.back() != "debug_annotations") {
      packets.back()[joined(path, ".") + '.' + field] = value;
    } else if (field == "name") {
      packets.back()[value] = argument;  // The fields come in order of number, so the name last.
    } else {
      argument = value;
    }
  }
  return packets;
}

std::vector<Drawn> drawn_from_packets(const std::string& trace) {
  std::vector<Packet> packets = decoded_by_protoc(trace);
  const std::map<std::string, std::string> tracks = track_names(packets);
  std::multimap<std::int64_t, Packet*> by_time;
  for (Packet& packet : packets) {
    if (starts_with(packet["track_event.type"], "TYPE_SLICE")) {
      by_time.emplace(std::stoll(packet.at("timestamp")), &packet);
    }
  }

  std::vector<Drawn> slices;
  std::map<std::string, std::vector<Drawn>> open_by_track;
  for (const auto& [ns, packet] : by_time) {
    const std::string& track = packet->at("track_event.track_uuid");
    std::vector<Drawn>& open = open_by_track[track];
    if (packet->at("track_event.type") == "TYPE_SLICE_BEGIN") {
      const std::string outer = open.empty() ? tracks.at(track) + ": " : open.back().where + '/';
      const char* note = (*packet)["unfinished"] == "true" ? " (unfinished)" : "";
      open.push_back({outer + packet->at("track_event.name") + note, ns});
    } else {
      if (open.empty()) throw std::runtime_error("an end has no begin");
      slices.push_back({open.back().where, ns - open.back().ns});
      open.pop_back();
    }
  }
  if (slices.size() * 2 != by_time.size()) throw std::runtime_error("a begin has no end");
  return slices;
}

}  // namespace kp::test
