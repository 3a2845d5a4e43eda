// No symbol gives the type of a mock's View, so these tests also cover the guess from its contents.
#include <gmock/gmock.h>
#include <unistd.h>

#include <cfenv>
#include <climits>
#include <cmath>
#include <csignal>
#include <thread>

#include "debugging/checked_run.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(ViewCheck, PrintsTheFirstOfEachFaultAtOnceAndKeepsLabelsText) {
  const CheckedRun run([](MockKokkos& kokkos) {
    MockView view(kokkos, "u\x1b[2J");
    kokkos.push("outer\n");
    kokkos.parallel_for("bound", [&] { view.fill(HUGE_VAL); });
    kokkos.parallel_for("divide\a", [&] { view.set(99, hardware_nan); });
    kokkos.parallel_for("later", [&] { view.set(0, hardware_nan); });
    std::raise(SIGKILL);
  });
  EXPECT_THAT(run.err, HasSubstr("first infinity was written by kernel \"bound\""));
  EXPECT_THAT(run.err,
              testing::EndsWith(
                  "kp: view-check: the first NaN was written by kernel \"divide\\x07\" "
                  "(call 1, launch 2)\n    in region outer\\n\n"
                  "  View \"u\\x1b[2J\" (Host, 800 B, read as doubles) has 1 NaN, at index 99\n"
                  "  If that is on purpose, name the View in KOKKOS_TOOLS_CHECK_EXCUSE\n"));
}

TEST(ViewCheck, NamesHostCodeAndCopiesButNotTheirInnerKernels) {
  const CheckedRun run([](MockKokkos& kokkos) {
    MockView from(kokkos, "from");
    MockView to(kokkos, "to");
    MockView last(kokkos, "last");
    kokkos.parallel_for("first");
    from.set(5, hardware_nan);
    kokkos.copy("to", "from", 800, [&] {
      kokkos.parallel_for("Kokkos::ViewCopy-1D", [&] { to.set(5, hardware_nan); });
    });
    kokkos.parallel_for("second", [&] { to.fill(hardware_nan); });
    last.set(5, hardware_nan);
    for (const MockView* view : {&from, &to, &last}) view->free(kokkos);
  });
  const std::string copy = R"(the deep copy to "to" from "from" (call 1, launch 2))";
  EXPECT_THAT(run.err, HasSubstr("  and after kernel \"first\" (call 1, launch 1)\n"));
  EXPECT_THAT(
      run.spread(),
      ElementsAre(
          "  \"from\" (Host): 1 NaN, by host code before " + copy,
          "  \"to\" (Host): 1 NaN, by " + copy + "; later up to 100",
          R"(  "last" (Host): 1 NaN, by host code after kernel "second" (call 1, launch 3))"));
  EXPECT_EQ(run.status, 0);
}

TEST(ViewCheck, GoesOnAfterAKernelThrowsAndAdmitsThatOneMayStillRun) {
  const CheckedRun run([](MockKokkos& kokkos) {
    MockView view(kokkos, "u");
    std::thread([&] { kokkos.parallel_for("ended"); }).join();
    kokkos.begin_for("never ends");
    kokkos.parallel_for("next", [&] { view.set(1, hardware_nan); });
    view.free(kokkos);
  });
  EXPECT_THAT(run.err, HasSubstr("by kernel \"next\" (call 1, launch 3)\n"
                                 "  or else by kernel \"never ends\" (call 1, launch 2), which"));
}

TEST(ViewCheck, UncheckedKernelAroundACheckedOneIsNotTakenForHostCode) {
  const CheckedRun run(
      [](MockKokkos& kokkos) {
        MockView view(kokkos, "u");
        kokkos.parallel_for("outer", [&] {
          kokkos.parallel_for("inner");
          view.set(1, hardware_nan);
        });
        view.free(kokkos);
      },
      {{"KOKKOS_TOOLS_CHECK_KERNELS", "inner"}});
  EXPECT_THAT(run.err, HasSubstr("written by one of launches 1 to 2 or"));
}

// Label: threads
TEST(ViewCheck, ThreadsMayLaunchAndAllocateAtOnce) {
  const CheckedRun run([](MockKokkos& kokkos) {
    const auto work = [&] {
      for (int step = 0; step < 50; ++step) {
        MockView view(kokkos, "own");
        kokkos.region("task", [&] { kokkos.parallel_for("work"); });
        view.free(kokkos);
      }
    };
    std::thread other(work);
    work();
    other.join();
  });
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.out, "KokkosP: view-check found nothing in 201 checks of 100 Views\n");
}

TEST(ViewCheck, CountsLongRunsExactly) {
  const CheckedRun run([](MockKokkos& kokkos) {
    MockView view(kokkos, "u", 5003);
    kokkos.parallel_for("fill", [&] {
      view.fill(hardware_nan);
      for (const std::size_t index : {0U, 1U, 700U, 3000U}) view.set(index, 1.0);
    });
    view.free(kokkos);
  });
  EXPECT_THAT(run.err, HasSubstr("has 4,999 NaNs, the first at index 2\n"));
}

TEST(ViewCheck, OtherTypesAreNoFinding) {
  const CheckedRun run(
      [](MockKokkos& kokkos) {
        MockView on_gpu("INT_MAX", 100);
        move_to_gpu(on_gpu);
        on_gpu.allocate(kokkos);
        MockView minus_one(kokkos, "-1");
        MockView counts(kokkos, "counts");
        MockView bits(kokkos, "bit set");
        MockView padded(kokkos, "padded structs");
        MockView doubles(kokkos, "doubles", 1000);
        MockView particles(kokkos, "15 floats and a hash", 800);
        kokkos.parallel_for("fill", [&] {
          on_gpu.fill(INT_MAX);
          minus_one.fill(-1);
          for (unsigned index = 0; index < 100; ++index) {
            counts.set(index, index);
            bits.set(index, ~std::uint64_t{0} << index % 64);
            std::memset(padded.words() + index, 0, index % 8);
          }
          counts.set(7, 0x7f800000);
          for (unsigned index = 0; index < 1000; ++index) doubles.set(index, std::sqrt(index));
          doubles.set(100, 0x7fc00000);  // The lower half of a double, by chance.
          particles.fill(1.5F);
          for (unsigned index = 0; index < 100; ++index)
            particles.set(std::size_t{16} * index, index == 50 ? 0x7fc00000 : index * 2654435761U);
        });
        for (const MockView* view :
             {&on_gpu, &minus_one, &counts, &bits, &padded, &doubles, &particles})
          view->free(kokkos);
      },
      {}, MockOptions::gpu());
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.out, "KokkosP: view-check found nothing in 3 checks of 7 Views\n");
}

TEST(ViewCheck, PoisonIsAFindingOnlyAfterArithmeticAndSurvivesConversions) {
  const CheckedRun run([](MockKokkos& kokkos) {
    MockView source(kokkos, "source");
    MockView copied(kokkos, "copied");
    MockView floats(kokkos, "floats");
    MockView widened(kokkos, "widened");
    MockView narrowed(kokkos, "narrowed");
    kokkos.parallel_for("zero", [&] {
      for (MockView* view : {&floats, &widened, &narrowed}) view->fill(0);
    });
    kokkos.parallel_for("use", [&] {
      copied.set(0, -source.get<double>(0));
      floats.set(9, source.get<float>(0) + 1);
      widened.set<double>(0, source.get<float>(0));
      narrowed.set(0, static_cast<float>(source.get<double>(0)));
    });
    for (const MockView* view : {&source, &copied, &floats, &widened, &narrowed})
      view->free(kokkos);
  });
  EXPECT_THAT(run.err,
              HasSubstr("read as floats) has 1 value from uninitialized memory, at index 9\n"
                        "  That value was computed from uninitialized memory of View "
                        "\"source\"\n"));
  EXPECT_THAT(run.spread(), ElementsAre(HasSubstr("\"floats\" (Host): 1 value from uninit"),
                                        HasSubstr("\"widened\" (Host): 1 value from uninit"),
                                        HasSubstr("\"narrowed\" (Host): 1 value from uninit")));
}

TEST(ViewCheck, StaysInsideEachBlockWhateverItsHeader) {
  for (const std::size_t header : {0U, 128U, 256U}) {
    const CheckedRun run([&](MockKokkos& kokkos) {
      for (const std::size_t words : {0U, 1U, 16U, 77U}) {
        MockView view("u" + std::to_string(words), words, header);
        std::uint64_t* const guard = view.words() + words;
        std::fill_n(guard, MockView::guard_words, hardware_nan);
        view.allocate(kokkos);
        view.fill(2.0);
        kokkos.parallel_for("read", [&] {
          for (std::size_t index = 0; index < words; ++index) require(view.get<double>(index) == 2);
          if (words == 77) view.set(76, hardware_nan);
        });
        view.free(kokkos);
        require(std::count(guard, guard + MockView::guard_words, hardware_nan) ==
                MockView::guard_words);
        require(words == 0 || std::isnan(view.get<double>(words - 1)));
      }
    });
    EXPECT_EQ(run.status, 0) << header;
    EXPECT_THAT(run.err, HasSubstr("has 1 NaN, at index 76\n")) << header;
    EXPECT_THAT(run.spread(), ElementsAre(HasSubstr("\"u77\""))) << header;
  }
}

TEST(ViewCheck, WhatTheMemoryHeldBeforeIsNoFinding) {
  for (const std::string poison : {"on", "off"}) {
    const CheckedRun run(
        [&](MockKokkos& kokkos) {
          MockView view("u", 100);
          view.fill(hardware_nan);
          view.allocate(kokkos);
          require((view.words()[0] == hardware_nan) == (poison == "off"));
          kokkos.parallel_for("idle");
          kokkos.parallel_for("write", [&] { view.set(95, 1.0); });
          kokkos.parallel_for("spoil", [&] { view.set(95, hardware_nan); });
          view.free(kokkos);
        },
        {{"KOKKOS_TOOLS_CHECK_POISON", poison}});
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.spread(), ElementsAre(HasSubstr("1 NaN, by kernel \"spoil\"")));
    EXPECT_THAT(run.err, HasSubstr("at index 95\n"));
  }
}

TEST(ViewCheck, FreedPoisonInTheEndOfANewViewNamesBoth) {
  const CheckedRun run([](MockKokkos& kokkos) {
    MockView old(kokkos, "old");
    old.free(kokkos);
    MockView fresh("fresh", 100);
    std::copy_n(old.words(), 100, fresh.words());
    fresh.allocate(kokkos);
    kokkos.parallel_for("add", [&] { fresh.set(99, fresh.get<double>(99) + 1); });
    fresh.free(kokkos);
  });
  EXPECT_THAT(run.err,
              HasSubstr("from freed memory of View \"old\", or else from the uninitialized "
                        "end of View \"fresh\""));
}

TEST(ViewCheck, SettingsChooseViewsKernelsAndLaunches) {
  const auto with = [](const std::string& name, const std::string& value) {
    return CheckedRun(steps(30, 12), {{"KOKKOS_TOOLS_CHECK_" + name, value}}).err;
  };
  const auto names_the_call = HasSubstr("written by kernel \"step\" (call 12, launch 12)");
  EXPECT_THAT(with("VIEWS", "u|v"), names_the_call);
  EXPECT_EQ(with("VIEWS", "v"), "");
  EXPECT_EQ(with("EXCUSE", "u.*"), "");
  EXPECT_THAT(with("KERNELS", "st.*"), names_the_call);
  EXPECT_THAT(with("KERNELS", "st"), HasSubstr("START=1 KOKKOS_TOOLS_CHECK_EVERY=1 "
                                               "KOKKOS_TOOLS_CHECK_KERNELS= kp run"));
  EXPECT_THAT(with("START", "12"), names_the_call);
  EXPECT_THAT(with("START", "13"), HasSubstr("one of launches 1 to 12 or"));
  EXPECT_THAT(with("EVERY", "10"), HasSubstr("one of launches 12 to 21 or"));
  EXPECT_THAT(with("EVERY", "100"), HasSubstr("one of launches 2 to 30 or"));
  for (const auto& [name, value] :
       Environment{{"VIEWS", "("}, {"EVERY", "0"}, {"START", "soon"}, {"SIGNAL", "FIRE"}}) {
    const std::string err = with(name, value);
    EXPECT_THAT(err,
                testing::StartsWith("kp: KOKKOS_TOOLS_CHECK_" + name + '=' + value + " is not"));
    EXPECT_THAT(err, names_the_call);
  }
}

TEST(ViewCheck, LongSearchIsNarrowedInTwoStepsAndARankGivesOnlyTheSettings) {
  const CheckedRun run(steps(4001, 3000), {{"KOKKOS_TOOLS_CHECK_EVERY", "2000"},
                                           {"OMPI_COMM_WORLD_RANK", "3"},
                                           {"OMPI_COMM_WORLD_SIZE", "4"}});
  EXPECT_THAT(run.err, testing::StartsWith("kp: view-check, rank 3: "));
  EXPECT_THAT(run.err, HasSubstr(" KOKKOS_TOOLS_CHECK_START=2001 KOKKOS_TOOLS_CHECK_EVERY=64\n"));
}

TEST(ViewCheck, RaisesTheSignalAfterTheFirstFindingOnly) {
  const CheckedRun bad(steps(3, 2), {{"KOKKOS_TOOLS_CHECK_SIGNAL", "sigterm"}});
  EXPECT_EQ(bad.status, 128 + SIGTERM);
  EXPECT_THAT(bad.err, HasSubstr("(call 2, launch 2)"));
  EXPECT_EQ(CheckedRun(steps(3, 9), {{"KOKKOS_TOOLS_CHECK_SIGNAL", "TERM"}}).status, 0);
}

TEST(ViewCheck, LookingUpALineLeavesSignalsDescriptorsAndErrnoAlone) {
  const CheckedRun run(
      [](MockKokkos& kokkos) {
        std::signal(SIGCHLD, [](int) { std::_Exit(4); });
        const int lowest = dup(0);
        close(lowest);
        std::feclearexcept(FE_ALL_EXCEPT);
        MockView view(kokkos, "u");
        kokkos.parallel_for("divide", [&] {
          view.set(0, hardware_nan);
          errno = EDOM;
        });
        require(errno == EDOM && dup(0) == lowest && std::fetestexcept(FE_INVALID) == 0);
        view.free(kokkos);
      },
      {{"KOKKOS_TOOLS_PASSIVE", "off"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("launch 1)\n    at "));
}

TEST(ViewCheck, SaysOnceWhatItCannotCheck) {
  const CheckedRun run(
      [](MockKokkos& kokkos) {
        for (const char* space : {"HIP", "Cuda", "Host"}) {
          kokkos.allocate("a", 0x1000, 800, space);
          kokkos.allocate("b", 0x2000, 800, space);
        }
        kokkos.parallel_for("work");
      },
      {{"KOKKOS_TOOLS_CHECK_CUDA_DRIVER", "./absent.so"}});
  EXPECT_THAT(lines_of(run.err),
              ElementsAre(HasSubstr("cannot check the Views in HIP"),
                          HasSubstr("set KOKKOS_TOOLS_CHECK_CUDA_DRIVER to its path"),
                          HasSubstr("a View in Host: its address cannot be read")));
}

TEST(ViewStorage, SymbolsGiveTheValueType) {
  const auto type_in_view = [](const std::string& type) {
    return value_type_in_symbol("_ZN6Kokkos4ViewI" + type + "JEEC2Ev");
  };
  EXPECT_EQ(type_in_view("PPd"), ValueType::doubles);
  EXPECT_EQ(type_in_view("PA3_A12_f"), ValueType::floats);
  EXPECT_EQ(type_in_view("PNS_7complexIfEE"), ValueType::floats);
  EXPECT_EQ(type_in_view("m"), ValueType::integers);
  EXPECT_EQ(type_in_view("P8Particle"), ValueType::structs);
  EXPECT_EQ(value_type_in_symbol("_ZN6Kokkos4ViewIPA"), ValueType::structs);
  EXPECT_EQ(value_type_in_symbol("main"), ValueType::unknown);
}

}  // namespace
}  // namespace kp::test
