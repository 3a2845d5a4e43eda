// gdb finds USDT probes and their arguments from the same ELF notes as SystemTap, and needs no
// root.
#include <gmock/gmock.h>

#include "vendor_run.hpp"

namespace kp::test {
namespace {

/// Prints the probe's name and arguments, given a letter for each: `s`tring, `n`umber, `p`ointer,
/// pointer to a `k`ernel's id, or pointer to a section's `i`d.
std::string gdb_commands_for(const std::string& probe, const std::string& arguments) {
  const std::map<char, std::pair<const char*, const char*>> readers{
      {'s', {" %s", ", (char *) "}},
      {'n', {" %lu", ", "}},
      {'p', {" %#lx", ", "}},
      {'k', {" %lu", ", *(unsigned long *) "}},
      {'i', {" %u", ", *(unsigned *) "}}};
  std::string format;
  std::string values;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const auto& [conversion, cast] = readers.at(arguments[index]);
    format += conversion;
    values += cast + ("$_probe_arg" + std::to_string(index));
  }
  return "break -probe-stap kokkos:" + probe + "\ncommands\nsilent\nprintf \"hit " + probe +
         format + "\\n\"" + values + "\ncontinue\nend\n";
}

TEST(Systemtap, EveryEventHitsItsProbeWithItsArguments) {
  if (is_emulated()) GTEST_SKIP() << "gdb cannot start a program for another processor";
  std::map<std::string, std::string> probes{{"init_library", "nnnp"},
                                            {"finalize_library", ""},
                                            {"push_profile_region", "s"},
                                            {"pop_profile_region", ""},
                                            {"begin_deep_copy", "sspsspn"},
                                            {"end_deep_copy", ""},
                                            {"allocate_data", "sspn"},
                                            {"deallocate_data", "sspn"},
                                            {"create_profile_section", "si"},
                                            {"start_profile_section", "n"},
                                            {"stop_profile_section", "n"},
                                            {"destroy_profile_section", "n"},
                                            {"profile_event", "s"}};
  for (const std::string span :
       {"parallel_for", "parallel_reduce", "parallel_scan", "single", "fence"}) {
    probes["begin_" + span] = "snk";
    probes["end_" + span] = "n";
  }
  std::string script = "set breakpoint pending on\nset disable-randomization off\n";
  for (const auto& [probe, arguments] : probes) script += gdb_commands_for(probe, arguments);

  const Sandbox folder;
  folder.write("probes.gdb", script + "run\n");
  const Outcome run =
      folder.run({"gdb", "-nx", "-batch", "-x", "probes.gdb", test_program("kp_every_event")},
                 {{"KOKKOS_TOOLS_LIBS", tool("systemtap_connector")}});
  if (run.status == 127) GTEST_SKIP() << "gdb is not installed";

  std::string hits;
  for (const std::string& line : lines_with(run.out, "hit ")) hits += line.substr(4) + '\n';
  // An id goes only if the end has the one that the begin pointed to.
  EXPECT_EQ(replaced(hits, " ([1-9][0-9]*)\n(end_[a-z_]+) \\1\n", " id\n$2 id\n"),
            R"(init_library 0 20240906 0 0
push_profile_region my region
allocate_data Host my view 0x1000 3145728
begin_parallel_for my for 1 id
end_parallel_for id
begin_parallel_reduce my reduce 1 id
end_parallel_reduce id
begin_parallel_scan my scan 1 id
end_parallel_scan id
begin_single my single 1 id
end_single id
begin_fence my fence 0 id
end_fence id
begin_deep_copy Host my destination 0xa000 Host my source 0xb000 64
end_deep_copy
create_profile_section my section 0
start_profile_section 0
stop_profile_section 0
destroy_profile_section 0
profile_event my mark
deallocate_data Host my view 0x1000 3145728
pop_profile_region
begin_deep_copy Host mirror 0xa000 Cuda field 0xb000 64
end_deep_copy
finalize_library
)") << run.err;
}

TEST(Systemtap, IsSilentAndFencesKernelsAndRegionsOnAGpu) {
  const MockRun run(tool("systemtap_connector"), send_every_event, {}, MockOptions::gpu());
  EXPECT_EQ(run.out + run.err, "");
  EXPECT_EQ(run.tool_fences, 10);
}

}  // namespace
}  // namespace kp::test
