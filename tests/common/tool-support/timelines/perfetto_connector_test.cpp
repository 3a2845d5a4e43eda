#include <gmock/gmock.h>

#include <filesystem>
#include <set>
#include <thread>

#include "common/tool-support/timelines/applications.hpp"
#include "common/tool-support/timelines/consumers.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

/// A packet on one line, less its time and sequence, with only the last part of each key.
std::string summary(Packet packet) {
  for (const char* key : {"timestamp", "trusted_packet_sequence_id", "track_event.track_uuid",
                          "track_descriptor.uuid", "track_descriptor.parent_uuid"}) {
    packet.erase(key);
  }
  std::string line;
  for (const auto& [key, value] : packet)
    line += key.substr(key.rfind('.') + 1) + '=' + value + ' ';
  return replaced(line, "categories=|type=TYPE_| $", "");
}

TEST(PerfettoConnector, HasUpstreamsCategoriesAndArguments) {
  if (!has_protoc()) GTEST_SKIP() << "protoc is missing";
  const MockRun run(tool("perfetto_connector"), one_of_every_kind);
  const std::string rule(59, '-');
  EXPECT_THAT(
      lines_of(run.out),
      ElementsAre(rule, "KokkosP: Perfetto Connector (sequence is 0, version: 20240906)", rule));

  Lines packets;
  std::map<std::string, std::string> name_by_uuid;
  for (Packet& packet : decoded_by_protoc(run.folder.read("kokkosp-perfetto.pftrace"))) {
    EXPECT_EQ(packet.at("trusted_packet_sequence_id"), "1");
    const std::string line = summary(packet);
    name_by_uuid[packet["track_descriptor.uuid"]] = packet["track_descriptor.name"];
    const std::string track = name_by_uuid[packet["track_event.track_uuid"]];
    const bool is_event = !packet["track_event.type"].empty();
    if (line != "SLICE_END")
      packets.push_back(is_event && !track.empty() ? track + ": " + line : line);
  }
  const auto copy = [](const std::string& bytes) {
    return "dest_address=40960 dest_type=HIP size=" + bytes +
           " src_address=45056 src_type=Host kokkos.deep_copy name=x->y SLICE_BEGIN";
  };
  EXPECT_EQ(packets, (Lines{"pid=1 process_name=rank 0",
                            "pid=1 thread_name=thread 0 tid=1",
                            "unit=UNIT_SIZE_BYTES name=HIP memory",
                            "size=5000000000 kokkos.allocate name=x INSTANT type=HIP",
                            "HIP memory: counter_value=5000000000 COUNTER",
                            "unit=UNIT_SIZE_BYTES name=Host memory",
                            "size=24 kokkos.allocate name=y INSTANT type=Host",
                            "Host memory: counter_value=24 COUNTER",
                            "device=1 kokkos.parallel_for name=axpy SLICE_BEGIN",
                            "device=1 kokkos.parallel_reduce name=dot SLICE_BEGIN",
                            "device=1 kokkos.parallel_scan name=offsets SLICE_BEGIN",
                            "device=1 kokkos.single name=once SLICE_BEGIN",
                            copy("24"),
                            copy("8"),
                            "device=0 kokkos.fence name=wait SLICE_BEGIN",
                            "kokkos.region name=solve SLICE_BEGIN",
                            "name=sections",
                            "sections: kokkos.section name=phase SLICE_BEGIN",
                            "kokkos.profile_event name=converged INSTANT",
                            "address=64 is_device=false kokkos.dual_view_modify name=both INSTANT",
                            "address=64 is_device=true kokkos.dual_view_sync name=both INSTANT",
                            "size=5000000000 kokkos.deallocate name=x INSTANT type=HIP",
                            "HIP memory: counter_value=0 COUNTER"}));
}

// Label: threads
TEST(PerfettoConnector, TracksThatThreadsShareAreDeclaredBeforeTheirUse) {
  if (!has_protoc()) GTEST_SKIP() << "protoc is missing";
  const MockRun run(tool("perfetto_connector"), [](MockKokkos& kokkos) {
    kokkos.parallel_for("main");
    std::thread([&] { one_of_every_kind(kokkos); }).join();
    one_of_every_kind(kokkos);  // The main thread's buffer is written first.
  });
  std::set<std::string> declared;
  std::set<std::string> used;
  for (Packet& packet : decoded_by_protoc(run.folder.read(""))) {
    declared.insert(packet["track_descriptor.uuid"]);
    if (packet.count("track_event.type") == 0) continue;
    EXPECT_THAT(declared, Contains(*used.insert(packet.at("track_event.track_uuid")).first));
  }
  EXPECT_EQ(used.size(), 5U);  // Two threads, two counters, and the sections.
}

TEST(PerfettoConnector, RanksNeverShareAFile) {
  const Sandbox elsewhere;
  const std::map<std::string, Lines> files_by_setting{
      {"", {"out/kokkosp-perfetto-1.pftrace", "out/kokkosp-perfetto.pftrace"}},
      {"run.1.pb", {"out/run.1-1.pb", "out/run.1.pb"}},
      {elsewhere.path("v1.0/run"), {"v1.0/run", "v1.0/run-1"}}};
  for (const auto& [setting, files] : files_by_setting) {
    std::filesystem::create_directory(elsewhere.path("v1.0"));
    for (const char* rank : {"0", "1"}) {
      const MockRun run(tool("perfetto_connector"), one_kernel,
                        {{"SLURM_PROCID", rank},
                         {"KOKKOS_TOOLS_OUTPUT_DIR", elsewhere.path("out")},
                         {"KOKKOSP_PERFETTO_OUTPUT_FILE", setting}});
      EXPECT_EQ(run.err, "");
    }
    EXPECT_EQ(elsewhere.files(), files);
    for (const std::string& file : files) std::filesystem::remove(elsewhere.path(file));
  }
}

TEST(PerfettoConnector, FilesOfRanksCanBeConcatenated) {
  if (!has_protoc()) GTEST_SKIP() << "protoc is missing";
  std::string trace;
  for (const int rank : {0, 1}) {
    trace += MockRun(tool("perfetto_connector"), one_kernel, as_rank(rank)).folder.read("");
  }
  std::set<std::string> slices;
  for (const Drawn& slice : drawn_from_packets(trace)) slices.insert(slice.where);
  EXPECT_THAT(slices, ElementsAre("rank 0, thread 0: work", "rank 1, thread 0: work"));
  EXPECT_THAT(decoded_by_protoc(trace),
              Contains(IsSupersetOf(Packet{{"track_descriptor.process.pid", "2"},
                                           {"track_descriptor.process.process_name", "rank 1"}})));
}

TEST(PerfettoConnector, LoadsByTheNameOfUpstreamsMakefile) {
  const std::string link =
      replaced(tool("perfetto_connector"), "libkp_perfetto_connector", "libperfetto-connector");
  EXPECT_THAT(MockRun(link, one_kernel).folder.read(".pftrace"), HasSubstr("work"));
}

TEST(PerfettoConnector, NamesAreWholeWhereALengthNeedsOneMoreByte) {
  if (!has_protoc()) GTEST_SKIP() << "protoc is missing";
  std::vector<std::size_t> lengths;
  for (const std::size_t first : {1U, 16'100U}) {
    for (std::size_t length = first; length < first + 300; length += 7) lengths.push_back(length);
  }
  const MockRun run(tool("perfetto_connector"), [&](MockKokkos& kokkos) {
    for (const std::size_t length : lengths) kokkos.parallel_for(std::string(length, 'k'));
  });
  std::vector<std::size_t> shown;
  for (Packet& packet : decoded_by_protoc(run.folder.read(""))) {
    if (const std::size_t length = packet["track_event.name"].size()) shown.push_back(length);
  }
  EXPECT_EQ(shown, lengths);
}

}  // namespace
}  // namespace kp::test
