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

}  // namespace
}  // namespace kp::test
