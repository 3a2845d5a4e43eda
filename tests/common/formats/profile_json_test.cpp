#include "formats/profile_json.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/format_error.hpp"
#include "model/profile_sum.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using nlohmann::json;

/// Users keep their profiles, so these files must never change. A new version adds others.
std::string version_1_sample(const std::string& variant = "") {
  return read_file(source_path("tests/data/formats/version-1" + variant + ".kp.json"));
}

TEST(ProfileJson, Version1OpensWhole) {
  const Profile profile = from_profile_json(version_1_sample()).value();
  EXPECT_EQ(profile.run.rank, 1);
  EXPECT_EQ(profile.tree.at(2).timing.durations.percentile(1), 0.25);
  EXPECT_EQ(json::parse(to_profile_json(profile)), json::parse(version_1_sample()));
}

TEST(ProfileJson, Version1OfAnInterruptedGpuRunOpensWhole) {
  const std::string sample = version_1_sample("-gpu-interrupted");
  const Profile profile = from_profile_json(sample).value();
  EXPECT_EQ(profile.interruption.cause, "SIGTERM");
  EXPECT_EQ(profile.devices.gpus.at(0).streams.at(15).operations, 15U);
  EXPECT_EQ(json::parse(to_profile_json(profile)), json::parse(sample));
}

TEST(ProfileJson, GpuOrStreamThatDoesNotFitIsRefused) {
  for (const char* id : {R"(("gpu":)\d+)", R"(("stream":)\d+)"}) {
    const std::string damaged = replaced(version_1_sample("-gpu-interrupted"), id, "$1 4294967296");
    EXPECT_THAT([&] { from_profile_json(damaged); },
                testing::ThrowsMessage<FormatError>(testing::HasSubstr("is too large")));
  }
}

TEST(ProfileJson, MergedVersion1OpensWhole) {
  const JobProfile profile = from_profile_json<JobProfile>(version_1_sample("-merged")).value();
  EXPECT_EQ(profile.rank_count(), 2U);
  EXPECT_EQ(profile.span_rows.at(0).label, "axpy");
  EXPECT_EQ(profile.span_rows.at(0).kind, Kind::parallel_for);
  EXPECT_EQ(profile.span_rows.at(0).rank_seconds.max, 3);
  EXPECT_EQ(json::parse(to_profile_json(profile)), json::parse(version_1_sample("-merged")));
}

TEST(ProfileJson, WhatAdviceRestsOnOpensWholeAndMerges) {
  const std::string sample = version_1_sample("-advice");
  const Profile profile = from_profile_json(sample).value();
  EXPECT_EQ(json::parse(to_profile_json(profile)), json::parse(sample));
  Profile other = profile;
  other.run.rank = 1;
  other.hardware.cores = 2;
  ProfileSum sum;
  sum.add(profile, "a");
  sum.add(other, "b");
  const JobProfile job =
      from_profile_json<JobProfile>(to_profile_json(std::move(sum).finish())).value();
  EXPECT_EQ(job.hardware.cores, 2U);
  EXPECT_EQ(job.hardware.gpus.at("NVIDIA H200").multiprocessors, 132U);
  std::uint64_t launches = 0;
  for (const CallNode& node : job.tree) {
    for (const LaunchGroup& group : node.shapes.all()) launches += group.launches;
  }
  EXPECT_EQ(launches, 400U);
}

TEST(ProfileJson, TheBudgetSlicesAndLinesOpenWhole) {
  const std::string sample = version_1_sample("-accounts");
  const JobProfile profile = from_profile_json<JobProfile>(sample).value();
  EXPECT_EQ(profile.accounting.with_slices, 2U);
  EXPECT_EQ(profile.budget.of(BudgetRow::mpi).slowest, 0);
  json stored = json::parse(sample);
  json written = json::parse(to_profile_json(profile));
  // That table's order is its writer's choice.
  stored.erase("source_lines");
  written.erase("source_lines");
  EXPECT_EQ(written, stored);
  EXPECT_EQ(from_profile_json<JobProfile>(to_profile_json(profile)).value().code.lines.size(),
            profile.code.lines.size());
  EXPECT_FALSE(profile.code.lines.empty());
}

TEST(ProfileJson, DamageToAMergedProfileIsRefused) {
  for (const auto& [pattern, replacement] : {std::pair{R"("ranks":2)", R"("ranks":0)"},
                                             {R"("slowest":1)", R"("slowest":-1)"},
                                             {R"(,"rank":1\})", "}"},
                                             {"merged_spans", "spans"}}) {
    EXPECT_THROW(read_stored_profile(replaced(version_1_sample("-merged"), pattern, replacement)),
                 FormatError)
        << pattern;
  }
}

TEST(ProfileJson, UnknownKeysAreIgnoredAndOtherFormatsDeclined) {
  EXPECT_TRUE(from_profile_json(replaced(version_1_sample(), "\"calls\"", "\"newer\":[{}],$&")));
  EXPECT_FALSE(from_profile_json(upstream_sample("serial.json")));
}

TEST(ProfileJson, DamageIsRefusedWithItsCause) {
  const std::vector<std::array<const char*, 3>> cases{
      {"\"version\": 1", "\"version\": 2", "newer kp"},
      {"\"parent\":1,", "\"parent\":99,", "out of order"},
      {"\"calls\":4", "\"calls\":-4", "\"calls\" is not a count"},
      {"\"seconds\": 2.0", "\"seconds\": 1e300", "not a possible time"},
      {R"(\[\[446,)", "[[4460000,", "impossible bucket"},
      {"\"kind\":\"for\"", "\"kind\":\"four\"", "\"four\""},
      {"\"axpy\"", "null", "\"name\" is not text"},
      {"\"views\"", "\"vistas\"", "views"},
      {"\"calls\":4", "\"calls\":4.0", "\"calls\" is not a count"},
      {"\"calls\":4", "\"calls\":18446744073709551616", "\"calls\" is not a count"},
      {"\"seconds\": 2.0", "\"seconds\": 9e308", "number overflow"},
      {"\"complete\": true", "\"complete\": 1", "must be boolean, but is number"},
      {R"(\[446,1\])", "[446]", "index 1 is out of range"},
      {"axpy", "\xff", "ill-formed UTF-8"},
      {"axpy", R"(\udc00)", "surrogate"},
      {"\"version\": 1,", "\"version\": 1", "damaged: parse error at line 4"},
      {"\\}\n$", "", "cut short"}};
  for (const auto& [pattern, replacement, cause] : cases) {
    const std::string damaged = replaced(version_1_sample(), pattern, replacement);
    EXPECT_THAT([&] { from_profile_json(damaged); },
                testing::ThrowsMessage<FormatError>(testing::HasSubstr(cause)));
  }
}

TEST(ProfileJson, TimesAreReadToTheLastBit) {
  for (const auto& [text, seconds] : {std::pair{"0.9868011474609375", 0.9868011474609375},
                                      {"604800.123456789", 604800.123456789},
                                      {"1.00000000000000011102230246251566", 1.0000000000000002},
                                      {"123e-9", 123e-9},
                                      {"1e-400", 0.0}}) {
    const std::string file =
        replaced(version_1_sample(), "\"seconds\": 2.0", std::string("\"seconds\": ") + text);
    EXPECT_EQ(from_profile_json(file).value().seconds, seconds) << text;
  }
}

TEST(ProfileJson, CustomMetricsOpenWhole) {
  const std::string sample = version_1_sample("-metrics");
  const Profile profile = from_profile_json(sample).value();
  const auto value = [&](std::size_t node, const char* id) {
    return profile.tree.at(node).metrics[profile.metrics.find(id)->key];
  };
  EXPECT_EQ(value(0, "energy"), Amount(0.5));
  EXPECT_EQ(value(2, "flops"), Amount(std::uint64_t{9'007'199'254'740'993}));
  EXPECT_EQ(json::parse(to_profile_json(profile)), json::parse(sample));
}

TEST(ProfileJson, ABadTableOfMetricsIsRefusedWithItsCause) {
  const std::vector<std::array<const char*, 3>> cases{
      {R"("id":"flops")", R"("id":"energy")", "listed twice"},
      {R"("id":"flops")", R"("id":"bytes")", "built in"},
      {R"("id":"flops")", R"("id":"")", "empty id"},
      {R"("id":"flops")", R"("id":"flips")", "\"flops\" is not in the profile's table"},
      {R"("merge":"max")", R"("merge":"mean")", "\"mean\""},
      {R"("unit":"joules")", R"("unit":3)", "\"unit\" is not text"},
      {R"("energy":0.5)", R"("energy":-1)", "not a possible value"},
      {R"("energy":0.5)", R"("energy":1e300)", "not a possible value"},
      {R"("energy":0.5)", R"("\u001b":1)", R"("\x1b" is not in)"},
      {R"(\{"energy":0.5\})", "[1]", "not an object"}};
  for (const auto& [pattern, replacement, cause] : cases) {
    const std::string damaged = replaced(version_1_sample("-metrics"), pattern, replacement);
    EXPECT_THAT([&] { from_profile_json(damaged); },
                testing::ThrowsMessage<FormatError>(testing::HasSubstr(cause)));
  }
  Profile wide;
  for (int row = 0; row < 257; ++row) wide.metrics.add({std::to_string(row), "", ""});
  EXPECT_THROW(from_profile_json(to_profile_json(wide)), FormatError);
}

TEST(ProfileJson, AbsurdDepthIsRefused) {
  Profile profile;
  for (std::size_t depth = 0; depth < 3000; ++depth)
    profile.tree.push_back({depth, Kind::region, "deep", {}});
  EXPECT_THROW(from_profile_json(to_profile_json(profile)), FormatError);
}

}  // namespace
}  // namespace kp::test
