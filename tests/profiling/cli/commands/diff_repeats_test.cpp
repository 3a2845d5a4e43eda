// kp diff on folders of repeats, and what it says of single runs.
#include "profiling/cli/commands/runs.hpp"

namespace kp::test {
namespace {

void save_repeats(const Sandbox& folder, const std::string& side,
                  const std::vector<MadeRun>& runs) {
  for (std::size_t index = 0; index < runs.size(); ++index)
    runs[index].save(folder, side + "/repeat-" + std::to_string(index + 1));
}

Outcome gate_on(const std::vector<MadeRun>& before, const std::vector<MadeRun>& after) {
  const Sandbox folder;
  save_repeats(folder, "old", before);
  save_repeats(folder, "new", after);
  return run_kp(folder, words_of("diff old new --fail-above 10%"), {{"COLUMNS", "120"}});
}

/// One thread makes 100 calls. While it waits for a core, 30 of them are stalled.
MadeRun stalled_run(double call_seconds, double wait_seconds) {
  MadeRun made(100 * call_seconds + wait_seconds);
  made.hardware = {1, 2, {}};
  made.accounting.with_blocked = 1;
  made.accounting.core_wait_seconds = wait_seconds;
  made.add("force", call_seconds, 70);
  made.add("force", call_seconds + wait_seconds / 30, 30);
  return made;
}

MadeRun run_with_spike(double spike_seconds, double wait_seconds = 0) {
  MadeRun made = stalled_run(3e-3, wait_seconds);
  made.seconds += 0.05 + spike_seconds;
  made.add("rebuild", 0.5e-3, 99);
  made.add("rebuild", spike_seconds);
  return made;
}

/// One thread makes 3 long calls, and the profile has their waits for a core.
MadeRun long_calls(double on_core_seconds, double wait_seconds) {
  MadeRun made(on_core_seconds + wait_seconds);
  made.hardware = {1, 2, {}};
  made.accounting.with_blocked = 1;
  made.accounting.core_wait_seconds = wait_seconds;
  const std::size_t step = made.add("step", made.seconds, 1, 0, Kind::region);
  const std::size_t gather = made.add("gather", made.seconds / 3, 3, step);
  made.tree[gather].metrics.add(metric::core_wait_seconds, wait_seconds);
  return made;
}

TEST(DiffRepeats, LongCallsAreJudgedByTheirTimeOnACore) {
  const Outcome run = gate_on(std::vector(5, long_calls(1, 1)), std::vector(5, long_calls(1.2, 0)));
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(row_with(run.out, "gather"), "on a core: gather 1.00 s 1.20 s +200 ms +20.0% 3");
  EXPECT_EQ(row_with(run.out, "step"), "on a core: region step 1.00 s 1.20 s +200 ms +20.0% 1");
  EXPECT_EQ(row_with(run.out, "Run time"), "on a core: Run time 1.00 s 1.20 s +200 ms +20.0%");

  const Outcome same = gate_on(std::vector(5, long_calls(1, 0)), std::vector(5, long_calls(1, 2)));
  EXPECT_EQ(same.status, 0);
  EXPECT_THAT(same.out, Not(HasSubstr("rule out")));
}

TEST(DiffRepeats, AQuietMachineShowsTheTotals) {
  const Outcome run =
      gate_on(std::vector(5, long_calls(1, 1e-4)), std::vector(5, long_calls(1.2, 1e-4)));
  EXPECT_EQ(row_with(run.out, "gather"), "gather 1.00 s 1.20 s +200 ms +20.0% 3");
}

TEST(DiffRepeats, ColdCachesAndTimesThatTheOldSideKnewAreUndecided) {
  std::vector before(5, long_calls(1, 0));
  const Outcome cold = gate_on(before, std::vector(5, long_calls(1.12, 1)));
  EXPECT_EQ(cold.status, 0);
  EXPECT_THAT(cold.out, HasSubstr(R"(rule out a slowdown of "Run time", "gather".)"));

  const std::vector after(5, long_calls(1.2, 0.1));
  before[0] = long_calls(1.3, 0);
  EXPECT_EQ(gate_on(before, after).status, 1);
  before[1] = before[0];
  const Outcome known = gate_on(before, after);
  EXPECT_EQ(known.status, 0);
  EXPECT_THAT(known.out, HasSubstr(R"(rule out a slowdown of "Run time", "gather".)"));
}

TEST(DiffRepeats, TheTimeOnACoreNeedsAllWaits) {
  const auto rows_on_core = [](const MadeRun& before, const MadeRun& after, int ranks = 1) {
    const Sandbox folder;
    for (int rank = 0; rank < ranks; ++rank) {
      for (auto [side, made] : {std::pair{"old", before}, {"new", after}}) {
        made.run = MadeRun(0, rank, ranks).run;
        save_repeats(folder, side, {made, made});
      }
    }
    const json diff = json::parse(run_kp(folder, words_of("diff --json old new")).out);
    json rows = json::object();
    for (const char* list : {"overall", "spans"}) {
      for (const json& row : diff[list]) {
        if (row.contains("on_core")) rows[row["name"].get<std::string>()] = row["on_core"];
      }
    }
    return rows;
  };
  const MadeRun whole = long_calls(3, 3);
  EXPECT_THAT(rows_on_core(whole, whole), SizeIs(3));
  EXPECT_EQ(rows_on_core(whole, long_calls(4.5, 1.5), 2),
            json::parse(R"({"gather": {"old": 3, "new": 4.5}})"));
  MadeRun older = whole;
  older.tree.back().metrics = {};
  EXPECT_THAT(rows_on_core(whole, older), IsEmpty());
  MadeRun threaded = whole;
  threaded.hardware.threads = 2;
  EXPECT_THAT(rows_on_core(threaded, threaded), IsEmpty());
}

TEST(DiffRepeats, ABusyMachineIsNoChange) {
  const Outcome run = gate_on({stalled_run(1e-3, 0), stalled_run(1e-3, 0.01)},
                              {stalled_run(1e-3, 0.2), stalled_run(1e-3, 0.3)});
  EXPECT_EQ(run.status, 0) << run.out;
  EXPECT_THAT(run.out, AllOf(HasSubstr("for 0% of its time, the new for 67%"),
                             HasSubstr("fewer than 5 repeats")));
  EXPECT_EQ(row_with(run.out, "Kernel launches"), "Kernel launches 100 100 same");
}

TEST(DiffRepeats, SlowerCallsFailEvenIfTheTotalsAreLower) {
  const Outcome run = gate_on({stalled_run(1e-3, 0.2), stalled_run(1.3e-3, 0.3)},
                              {stalled_run(1.2e-3, 0.1), stalled_run(1.2e-3, 0.15)});
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(row_with(run.out, "force"), "fastest call of force 1.00 ms 1.20 ms +200 us +20.0% 100");
}

TEST(DiffRepeats, AQuietMachineResolvesTheGate) {
  const std::vector before(5, stalled_run(1e-2, 0));
  EXPECT_EQ(gate_on(before, std::vector(5, stalled_run(1.11e-2, 0))).status, 1);
  const Outcome within = gate_on(before, std::vector(5, stalled_run(1.09e-2, 0)));
  EXPECT_EQ(within.status, 0);
  EXPECT_EQ(row_with(within.out, "force"), "force 1.00 s 1.09 s +90.0 ms +9.0% 100");
  EXPECT_THAT(gate_on(before, std::vector(5, stalled_run(0.8e-2, 0))).out, HasSubstr("Faster"));
}

TEST(DiffRepeats, ASlowSpellThatTheOldSideKnewIsUndecided) {
  const Outcome run = gate_on({stalled_run(1e-3, 0), stalled_run(1.6e-3, 0)},
                              std::vector(2, stalled_run(1.6e-3, 0)));
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, HasSubstr(R"(rule out a slowdown of "Run time", "force".)"));
}

TEST(DiffRepeats, ASlowSpellThroughoutTheOldSideIsNoGain) {
  const Outcome run = gate_on(std::vector(2, stalled_run(1.6e-3, 0)),
                              {stalled_run(1.2e-3, 0), stalled_run(1.9e-3, 0)});
  EXPECT_THAT(run.out,
              AllOf(Not(HasSubstr("Faster")), HasSubstr(R"(rule out a slowdown of "force".)")));
}

TEST(DiffRepeats, WorkThatMovesBetweenCallsIsNoChange) {
  MadeRun uneven(0.1);
  uneven.add("force", 0.5e-3, 50);
  uneven.add("force", 1.5e-3, 50);
  EXPECT_EQ(gate_on(std::vector(5, uneven), std::vector(5, stalled_run(1e-3, 0))).status, 0);
}

TEST(DiffRepeats, OneLongCallFailsOnlyIfItIsInEveryRepeat) {
  const std::vector before(3, run_with_spike(0.03));
  const Outcome always = gate_on(before, std::vector(3, run_with_spike(0.3)));
  EXPECT_EQ(always.status, 1);
  EXPECT_THAT(row_with(always.out, "rebuild"), HasSubstr("79.5 ms 350 ms +270 ms"));
  EXPECT_EQ(
      gate_on(before, {run_with_spike(0.3), run_with_spike(0.03), run_with_spike(0.03)}).status, 0);
}

TEST(DiffRepeats, ASingleRunSaysHowLittleItCanTell) {
  const Outcome quiet = gate_on({run_with_spike(0.03)}, {run_with_spike(0.3)});
  EXPECT_THAT(row_with(quiet.out, "rebuild"), HasSubstr("+270 ms"));
  EXPECT_THAT(quiet.out, HasSubstr("A single run cannot tell"));
  const Outcome busy = gate_on({run_with_spike(0.03)}, {run_with_spike(0.3, 0.3)});
  EXPECT_THAT(busy.out, HasSubstr(R"(a stall or a real change, slowed "rebuild".)"));
}

TEST(DiffRepeats, ARepeatThatStoppedEarlyIsNotTheFastest) {
  const Sandbox folder;
  MadeRun cut(1);
  cut.complete = false;
  save_repeats(folder, "old", {MadeRun(10), MadeRun(10)});
  save_repeats(folder, "new", {MadeRun(20), cut, MadeRun(21)});
  folder.write("new/repeat-4/log", "");
  const Outcome run = run_kp(folder, {"diff", "old", "new"});
  EXPECT_THAT(run.out, AllOf(HasSubstr("repeat-2 was cut short, and is left out"),
                             HasSubstr("repeat-4 left no profile")));
  EXPECT_EQ(row_with(run.out, "Run time"), "Run time 10.0 s 20.0 s +10.0 s +100.0%");
  EXPECT_EQ(run_kp(folder, words_of("diff old new --fail-above 500%")).status, 2);
}

TEST(DiffRepeats, RunsThatDifferAreNoRepeats) {
  MadeRun threaded(1);
  threaded.hardware = {4, 4, {}};
  EXPECT_THAT(gate_on({MadeRun(1)}, {MadeRun(1), threaded}).err,
              HasSubstr("differ in their threads"));
  EXPECT_THAT(gate_on({stalled_run(3e-3, 0)}, {stalled_run(3e-3, 0), run_with_spike(0.03)}).out,
              HasSubstr("launched from 100 to 200 kernels"));
}

// Single runs raise a false alarm in each of the first four trials.
TEST(DiffRepeats, RepeatsOfDifferentCommandsGetAWarning) {
  MadeRun other(1);
  other.run.command.emplace_back("--quick");
  EXPECT_THAT(gate_on({MadeRun(1), MadeRun(1)}, {MadeRun(0.5), other}).out,
              HasSubstr("New run: The repeats' commands differ"));
}

TEST(DiffRepeats, AGateDoesNotPassOnRunsThatWereRecordedAgain) {
  for (const char* later : {"new/kp-run-1/repeat-1", "new/repeat-2/kp-run-1"}) {
    const Sandbox folder;
    for (const char* side : {"old", "new"}) save_repeats(folder, side, {MadeRun(1), MadeRun(1)});
    MadeRun(3).save(folder, later);
    const Outcome gate = run_kp(folder, words_of("diff old new --fail-above 10%"));
    EXPECT_EQ(gate.status, 2);
    EXPECT_THAT(gate.err, HasSubstr("recorded again"));
    const Outcome as_old_side = run_kp(folder, words_of("diff new old --fail-above 10%"));
    EXPECT_EQ(as_old_side.status, 0);
    EXPECT_THAT(as_old_side.out, HasSubstr("another run in new/"));
  }
}

TEST(DiffRepeats, RecordingsFromABusyMachineAreJudgedRightly) {
  const Sandbox folder;
  ASSERT_EQ(folder.run({"tar", "-xzf", source_path("tests/data/gate/trials.tar.gz")}).status, 0);
  const auto failed_kernels = [&](const std::string& before, const std::string& after) {
    const json diff =
        json::parse(run_kp(folder, {"diff", "--json", "--fail-above", "10%", before, after}).out);
    Lines names;
    for (const char* list : {"overall", "spans"}) {
      for (const json& row : diff[list]) {
        if (row["fails"] == true) names.push_back(row["name"]);
      }
    }
    return names;
  };
  for (const std::string trial : {"trial-1", "trial-2", "trial-3", "trial-4"}) {
    EXPECT_THAT(failed_kernels(trial + "/old/repeat-1", trial + "/same/repeat-1"), Not(IsEmpty()))
        << trial;
    EXPECT_THAT(failed_kernels(trial + "/old", trial + "/same"), IsEmpty()) << trial;
    EXPECT_THAT(failed_kernels(trial + "/same", trial + "/slower"),
                testing::IsSupersetOf({"force", "smooth"}))
        << trial;
  }
  // Only these profiles have each node's waits for a core.
  for (const std::string trial : {"waits-1", "waits-2", "waits-3"}) {
    EXPECT_THAT(failed_kernels(trial + "/old", trial + "/same"), IsEmpty()) << trial;
    EXPECT_THAT(failed_kernels(trial + "/same", trial + "/slower"),
                testing::IsSupersetOf({"force", "smooth", "gather"}))
        << trial;
  }
  EXPECT_THAT(failed_kernels("spike/old", "spike/slower"), testing::Contains("rebuild"));
}

}  // namespace
}  // namespace kp::test
