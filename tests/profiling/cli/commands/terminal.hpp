#pragma once

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace kp::test {

/// A program in the foreground of a pseudo-terminal. For use inside `Sandbox::fork`.
class Terminal {
 public:
  Terminal(unsigned short columns, const std::array<std::string, 4>& command)
      : master_(posix_openpt(O_RDWR | O_NOCTTY)) {
    if (grantpt(master_) != 0 || unlockpt(master_) != 0) throw std::runtime_error("no terminal");
    const int screen = open(ptsname(master_), O_RDWR | O_NOCTTY);
    const winsize size{24, columns, 0, 0};
    ioctl(screen, TIOCSWINSZ, &size);
    pid_ = fork();
    if (pid_ == 0) {
      setsid();
      ioctl(screen, TIOCSCTTY, 0);
      for (const int descriptor : {0, 1, 2}) dup2(screen, descriptor);
      execl(command[0].c_str(), command[0].c_str(), command[1].c_str(), command[2].c_str(),
            command[3].c_str(), nullptr);
      _exit(127);
    }
    close(screen);
  }

  pid_t pid() const { return pid_; }

  void type(const std::string& keys) const {
    if (write(master_, keys.data(), keys.size()) < 0) throw std::runtime_error("cannot type");
  }

  /// Returns once the terminal has echoed it, by when it has sent its signal.
  void press_ctrl_c() const {
    type("\3");
    for (char byte = 0; read(master_, &byte, 1) == 1 && byte != 'C';) continue;
  }

  /// All that it prints until it ends.
  std::string output() const {
    std::string text;
    for (char byte = 0; read(master_, &byte, 1) == 1;) text += byte;
    return text;
  }

  int exit_status() const {
    int status = 0;
    waitpid(pid_, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

 private:
  int master_;
  pid_t pid_ = 0;
};

}  // namespace kp::test
