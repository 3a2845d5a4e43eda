#include <dlfcn.h>
#include <gmock/gmock.h>

#include <atomic>
#include <iostream>
#include <thread>

#include "formats/profile_json.hpp"
#include "mpi_nodes.hpp"
#include "sources/interception/loaded_modules.hpp"
#include "sources/mpi/timed_functions.hpp"
#include "support/mock_kokkos.hpp"
#include "support/text.hpp"

namespace kp::test {
namespace {

/// One of the libraries that call the stand-in for MPI, opened as Python would.
class MpiUser {
 public:
  explicit MpiUser(const std::string& name)
      : handle_(dlopen(test_tool("fake_mpi_user_" + name).c_str(), RTLD_LAZY | RTLD_LOCAL)) {}
  ~MpiUser() { dlclose(handle_); }
  MpiUser(const MpiUser&) = delete;
  MpiUser& operator=(const MpiUser&) = delete;

  int barrier(void (*inside)() = nullptr) const {
    return reinterpret_cast<int (*)(void (*)())>(dlsym(handle_, "barrier"))(inside);
  }
  int accumulate() const { return reinterpret_cast<int (*)()>(dlsym(handle_, "accumulate"))(); }
  bool is_rewritten() const {
    return reinterpret_cast<void* (*)()>(dlsym(handle_, "address_of_barrier"))() !=
           dlsym(handle_, "MPI_Barrier");
  }

 private:
  void* handle_;
};

void let_kp_notice_libraries(MockKokkos& kokkos) {
  for (int event = 0; event < 10; ++event) {
    sleep_ms(5);
    kokkos.region("set up");
  }
}

Calls mpi_calls_in(const Sandbox& folder) {
  return calls_of(mpi_nodes(from_profile_json(folder.read(".kp.json")).value().tree));
}

/// Of the mappings of the files whose names contain `part`.
Lines permissions_of(const std::string& part) {
  Lines permissions;
  for (const std::string& line : lines_with(read_file("/proc/self/maps"), part))
    permissions.push_back(words_of(line).at(1));
  return permissions;
}

/// As a tool does that rewrites the GOT too, such as one built on GOTCHA.
void hook_barrier(int (*hook)(void (*)())) {
  const auto is_barrier = [](const char* name) { return name == std::string_view("MPI_Barrier"); };
  for (const auto& module : linked_modules()) {
    for (const ImportSlot& slot : module->imports(is_barrier))
      module->replace(slot, slot.value(), reinterpret_cast<std::uintptr_t>(hook));
  }
}

TEST(MpiCalls, AllFormsOfATransferAreTimedAndNoQuery) {
  for (const char* name : {"MPI_Bcast", "MPI_Ibcast", "MPI_Bcast_init", "MPI_Bcast_init_c",
                           "MPI_Isendrecv", "MPI_Init", "MPI_Session_init", "MPI_File_iread_c"})
    EXPECT_TRUE(is_timed_mpi_function(name)) << name;
  // The wrappers would lose the doubles and the variable arguments of the first two.
  for (const char* name : {"MPI_Wtime", "MPI_Pcontrol", "MPI_Comm_rank", "MPI_Initialized",
                           "MPI_Test_cancelled", "MPI_Pack_size", "MPI_SEND", "MPI_I", "MPI_"})
    EXPECT_FALSE(is_timed_mpi_function(name)) << name;
}

TEST(MpiCalls, ArgumentsResultsAndExceptionsPassThroughAndTheGotStaysReadOnly) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    const MpiUser user("bound");
    const Lines before = permissions_of("fake_mpi_user");
    let_kp_notice_libraries(kokkos);
    std::cout << (permissions_of("fake_mpi_user") == before) << ' ';
    try {
      user.barrier([] { throw std::runtime_error("thrown"); });
    } catch (const std::runtime_error& error) {
      std::cout << error.what() << ' ';
    }
    kokkos.region("after", [&] { std::cout << user.accumulate() << '\n'; });
  });
  EXPECT_THAT(run.out, testing::StartsWith("1 thrown 819\n"));
  EXPECT_EQ(mpi_calls_in(run.folder),
            (Calls{{"MPI_Barrier", 1}, {"after/MPI_Rget_accumulate", 1}}));
  EXPECT_EQ(lines_with(run.err, "MPI"), Lines{});
}

TEST(MpiCalls, LocalLibrariesKeepTheirOwnDefinitions) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    const MpiUser plain("lazy");
    const MpiUser with_tool("with_tool");
    for (const char* region : {"first", "bound"}) {
      let_kp_notice_libraries(kokkos);
      kokkos.region(region,
                    [&] { std::cout << plain.barrier() << ' ' << with_tool.barrier() << ' '; });
    }
  });
  EXPECT_THAT(run.out, testing::StartsWith("1 101 1 101 "));
  EXPECT_EQ(mpi_calls_in(run.folder)["bound/MPI_Barrier"], 2U);
}

TEST(MpiCalls, LibrariesMayComeAndGoOnAnotherThread) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    std::atomic<bool> is_done{false};
    std::thread loader([&] {
      while (!is_done) {
        if (MpiUser("bound").barrier() + MpiUser("lazy").barrier() != 2) std::abort();
      }
    });
    for (int round = 0; round < 4; ++round) let_kp_notice_libraries(kokkos);
    is_done = true;
    loader.join();
    for (int round = 0; round < 2; ++round) {
      const MpiUser user("lazy");
      let_kp_notice_libraries(kokkos);
      user.barrier();
    }
  });
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(mpi_calls_in(run.folder), (Calls{{"MPI_Barrier", 2}}));
  EXPECT_EQ(lines_with(run.err, "MPI"), Lines{});
}

TEST(MpiCalls, AnEarlierHookIsKeptAndALaterOneGetsAMessage) {
  const MockRun run(tool("profile"), [](MockKokkos& kokkos) {
    const MpiUser user("bound");
    hook_barrier([](void (* /*inside*/)()) { return 7; });
    let_kp_notice_libraries(kokkos);
    std::cout << user.barrier() << ' ';
    hook_barrier([](void (* /*inside*/)()) { return 8; });
    let_kp_notice_libraries(kokkos);
    std::cout << user.barrier() << ' ';
  });
  EXPECT_THAT(run.out, testing::StartsWith("7 8 "));
  EXPECT_EQ(mpi_calls_in(run.folder), (Calls{{"MPI_Barrier", 1}}));
  EXPECT_THAT(lines_with(run.err, "MPI"), testing::ElementsAre(testing::HasSubstr("another tool")));
}

TEST(MpiCalls, OnlyAnActiveProfileRewritesAnything) {
  const auto rewrites = [](const std::string& list, const Environment& environment) {
    const auto application = [](MockKokkos& kokkos) {
      const MpiUser user("bound");
      let_kp_notice_libraries(kokkos);
      std::cout << "rewritten: " << user.is_rewritten() << '\n';
    };
    return lines_with(MockRun(list, application, environment).out, "rewritten").at(0);
  };
  EXPECT_EQ(rewrites(tool("profile"), {}), "rewritten: 1");
  EXPECT_EQ(rewrites(tool("profile"), {{"KOKKOS_TOOLS_PASSIVE", "1"}}), "rewritten: 0");
  EXPECT_EQ(rewrites(tool("profile"), {{"KOKKOS_TOOLS_MPI_CALLS", "off"}}), "rewritten: 0");
  EXPECT_EQ(rewrites(tools({"kernel_timer", "chrome_tracing"}), {}), "rewritten: 0");
}

TEST(MpiCalls, AStaticMpiGetsOneMessage) {
  if (is_emulated()) GTEST_SKIP() << "the program needs a script to start it";
  const Sandbox folder;
  const Outcome run = folder.run({build_path("tests/bin/kp_static_mpi_app")},
                                 {{"KOKKOS_TOOLS_LIBS", tool("profile")}, {"PMI_RANK", "0"}});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(lines_with(run.err, "MPI"),
              testing::ElementsAre(testing::HasSubstr("linked to MPI statically")));
  EXPECT_EQ(mpi_calls_in(folder), Calls{});
}

}  // namespace
}  // namespace kp::test
