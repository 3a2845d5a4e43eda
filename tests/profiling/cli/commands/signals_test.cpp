// The signals that reach a program under kp run.
#include <csignal>
#include <filesystem>
#include <iostream>

#include "base/text/strings.hpp"
#include "profiling/cli/commands/run_script.hpp"
#include "profiling/cli/commands/terminal.hpp"
#include "support/mock_kokkos.hpp"

namespace kp::test {
namespace {

TEST(Run, LeavesAnIgnoredSignalIgnored) {
  if (is_emulated()) GTEST_SKIP() << "qemu does not pass on the ignored signals that it inherits";
  const Sandbox folder;
  EXPECT_EQ(run_script(folder, "trap '' HUP; $KP run -- sh -c 'kill -HUP $$; exit 6'").status, 6);
}

TEST(Run, DiesByTheProgramsSignal) {
  const Outcome run = Sandbox().fork({}, [] {
    const Terminal terminal(80, {program("kp"), "run", test_program("kp_mock_app"), "kill"});
    std::cout << terminal.output();
    int status = 0;
    waitpid(terminal.pid(), &status, 0);
    std::exit(WIFSIGNALED(status) ? WTERMSIG(status) : 0);
  });
  EXPECT_EQ(run.status, SIGKILL);
  EXPECT_THAT(run.out, HasSubstr("loaded, but left no profile"));
}

using Sender = std::function<void(const Terminal& terminal)>;

void await_in_log(char letter) {
  while (read_file("seen").find(letter) == std::string::npos) sleep_ms(1);
}

/// The signals that `mock_app.cpp` logs in that `mode`, after `send` has sent it a SIGINT.
std::string signals_seen(const Sender& send, const std::string& mode = "signals") {
  const Sandbox folder;
  folder.write("seen", "");
  const Outcome run = folder.fork({}, [&] {
    const Terminal terminal(80, {program("kp"), "run", test_program("kp_mock_app"), mode});
    // Once one has been passed on, kp is all set up.
    await_in_log('r');
    kill(terminal.pid(), SIGUSR1);
    await_in_log('u');
    send(terminal);
    await_in_log('i');
    kill(terminal.pid(), SIGTERM);  // kp passes signals on in order, so this comes after any echo.
    terminal.output();
    std::exit(terminal.exit_status());
  });
  EXPECT_EQ(run.status, 42);
  return folder.read("seen");
}

/// Two signals count as one while the first is pending. So kp must wait until that one is logged.
Sender while_kp_is_stopped(const Sender& send) {
  return [send](const Terminal& terminal) {
    kill(terminal.pid(), SIGSTOP);
    waitpid(terminal.pid(), nullptr, WUNTRACED);
    send(terminal);
    await_in_log('i');
    kill(terminal.pid(), SIGCONT);
  };
}

/// kp, and all that it has started.
std::vector<pid_t> processes_on(const Terminal& terminal) {
  std::vector<pid_t> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t process =
        static_cast<pid_t>(parse_integer(entry.path().filename().native()).value_or(0));
    if (process > 0 && getsid(process) == terminal.pid()) found.push_back(process);
  }
  return found;
}

/// As Slurm does.
void interrupt_each(const Terminal& terminal) {
  for (const pid_t process : processes_on(terminal)) kill(process, SIGINT);
}

/// As tools do that pick processes by their name or command line.
void interrupt_all_that_look_like_kp(const Terminal& terminal) {
  for (const pid_t process : processes_on(terminal)) {
    const std::string folder = "/proc/" + std::to_string(process);
    if (read_file(folder + "/comm") == "kp\n" ||
        read_file(folder + "/cmdline").find(program("kp")) == 0)
      kill(process, SIGINT);
  }
}

void press_ctrl_c(const Terminal& terminal) { terminal.press_ctrl_c(); }
void interrupt_kp(const Terminal& terminal) { kill(terminal.pid(), SIGINT); }
void interrupt_group(const Terminal& terminal) { killpg(terminal.pid(), SIGINT); }

TEST(Run, ASignalArrivesOnceWhoeverElseGetsIt) {
  EXPECT_EQ(signals_seen(interrupt_kp), "rui");
  EXPECT_EQ(signals_seen(while_kp_is_stopped(press_ctrl_c)), "rui");
  EXPECT_EQ(signals_seen(while_kp_is_stopped(interrupt_group)), "rui");
  EXPECT_EQ(signals_seen(while_kp_is_stopped(interrupt_each)), "rui");
}

TEST(Run, ASignalToKpByItsNameIsPassedOn) {
  if (is_emulated()) GTEST_SKIP() << "The process has the emulator's name";
  EXPECT_EQ(signals_seen(interrupt_all_that_look_like_kp), "rui");
}

TEST(Run, AProgramThatLeavesTheProcessGroupStillGetsItsSignals) {
  EXPECT_EQ(signals_seen(press_ctrl_c, "signals-apart"), "rui");
  EXPECT_EQ(signals_seen(interrupt_group, "signals-apart"), "rui");
}

TEST(Run, AProgramReadsTheTerminalAndCanBeSuspendedAndResumed) {
  const Sandbox folder;
  // As the terminal does on Ctrl-Z, the program sends SIGTSTP to the foreground group.
  folder.write("app.sh", "kill -TSTP 0; read -r line; echo \"got $line\"; exit 3");
  const Outcome run = folder.fork({{"KP", program("kp")}}, [] {
    const Terminal terminal(80,
                            {"/bin/sh", "-m", "-c", "$KP run -- sh app.sh; echo suspended; fg"});
    terminal.type("word\n");
    std::cout << terminal.output();
    std::exit(terminal.exit_status());
  });
  EXPECT_THAT(run.out, testing::ContainsRegex("suspended.*got word"));
  EXPECT_EQ(run.status, 3);
}

}  // namespace
}  // namespace kp::test
