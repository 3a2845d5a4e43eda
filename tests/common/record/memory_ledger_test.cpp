#include "record/memory_ledger.hpp"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "support/mock_kokkos.hpp"

namespace kp::test {
namespace {

TEST(MemoryLedger, PeakOfAFamilyMatchesCopyingTheLiveSetAtEachNewPeak) {
  using Blocks = std::multiset<std::pair<const void*, std::uint64_t>>;
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    Repairs repairs;
    MemoryLedger ledger(repairs);
    std::map<std::pair<std::string, const void*>, std::uint64_t> live;
    std::uint64_t peak = 0;
    Blocks at_peak;
    for (int step = 0; step < 300; ++step) {
      MemoryEvent event;
      event.space = random() % 2 == 0 ? "Cuda" : "CudaUVM";
      event.pointer = pointer_to(1 + random() % 20);
      event.bytes = random() % 4;
      if (live.erase({std::string(event.space), event.pointer}) > 0) {
        ledger.free(event);
        continue;
      }
      ledger.allocate(event, nullptr, nullptr);
      live[{std::string(event.space), event.pointer}] = event.bytes;
      std::uint64_t total = 0;
      for (const auto& [place, bytes] : live) total += bytes;
      if (total <= peak) continue;
      peak = total;
      at_peak.clear();
      for (const auto& [place, bytes] : live) at_peak.emplace(place.second, bytes);
    }

    const MemoryLedger::Peak family = ledger.image().families.at(0);
    Blocks reported;
    for (const auto& block : family.blocks) reported.emplace(block.pointer, block.bytes);
    EXPECT_EQ(family.name, "CUDA");
    EXPECT_EQ(family.bytes, peak) << seed;
    EXPECT_EQ(reported, at_peak) << seed;
  }
}

TEST(MemoryLedger, EachSpaceHasThePeakAndTheLiveBlocksOfItsOwn) {
  Repairs repairs;
  const Clock clock;
  const std::array labels{Label{"even", 1}, Label{"odd", 1 + 1024}};  // Their ids share a slot.
  MemoryLedger ledger(repairs, &clock);
  const auto event = [](const char* space, std::uintptr_t view) {
    return MemoryEvent{false, true, space, "", pointer_to(view << 12U), view, 0, 0, {}};
  };
  // The first space is past its peak before the second, and so their family, reaches its own.
  for (const auto& [space, views] : {std::pair("Cuda", 1000U), std::pair("CudaUVM", 3000U)}) {
    for (std::uintptr_t view = 1; view <= views; ++view) {
      MemoryEvent allocation = event(space, view);
      ledger.allocate(allocation, &labels.at(view % labels.size()), nullptr);
    }
    for (std::uintptr_t view = 1; view <= views; view += 2) {
      MemoryEvent release = event(space, view);
      ledger.free(release);
      ASSERT_TRUE(release.matched) << view;
    }
  }
  const MemoryLedger::Image image = ledger.image();
  EXPECT_EQ(image.spaces.at(0).peak.blocks.size(), 1000U);
  EXPECT_EQ(image.spaces.at(1).peak.blocks.size(), 3000U);
  EXPECT_EQ(image.families.at(0).blocks.size(), 3500U);
  std::uint64_t live_bytes = 0;
  for (const auto& block : image.spaces.at(1).live) live_bytes += block.bytes;
  EXPECT_EQ(live_bytes, 1500U * 1501U);
  ASSERT_EQ(image.views.size(), 2U);
  for (const MemoryLedger::ViewCount& view : image.views) {
    EXPECT_EQ(view.allocations, 2000U);
    EXPECT_EQ(view.live, view.label->text == "even" ? 2000U : 0U);
  }
}

}  // namespace
}  // namespace kp::test
