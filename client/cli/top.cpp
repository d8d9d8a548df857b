// `shmlab top`: asks a daemon for its status once a second, and draws it.
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>

#include <csignal>
#include <sstream>

#include "client/cli/commands.hpp"
#include "client/cli/output.hpp"
#include "client/cli/top_view.hpp"
#include "client/native/daemon_link.hpp"

namespace shmlab {
namespace {

constexpr int first_frame_ms = 250;
constexpr int frame_ms = 1000;

// The alternate screen, with keys read one by one, for as long as this lives.
class Screen {
 public:
  Screen() : has_keyboard_(tcgetattr(STDIN_FILENO, &modes_before_) == 0) {
    termios modes = modes_before_;
    modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    modes.c_cc[VSUSP] = _POSIX_VDISABLE;  // Ctrl-Z would leave the shell on this screen.
    if (has_keyboard_) tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    print("\033[?1049h\033[?25l\033[?7l");  // Long lines are cut, not wrapped.
  }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() {
    std::fputs("\033[?7h\033[?25h\033[?1049l", stdout);
    std::fflush(stdout);
    if (has_keyboard_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &modes_before_);
  }

  int keyboard() const { return has_keyboard_ ? STDIN_FILENO : -1; }

  static void draw(const DaemonStatus& before, const DaemonStatus& now) {
    winsize size = {};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    const size_t height = size.ws_row > 0 ? size.ws_row : 24;
    std::istringstream lines(as_text(describe_activity(before, now, height), wants_colour()));
    std::string frame = "\033[H";
    size_t row = 0;
    for (std::string line; row < height && std::getline(lines, line); ++row) {
      frame += (row == 0 ? "\033[K" : "\n\033[K") + line;
    }
    print(frame + "\033[J");
  }

 private:
  termios modes_before_ = {};
  bool has_keyboard_;
};

Descriptor watch_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGWINCH}) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(checked(signalfd(-1, &signals, SFD_CLOEXEC), "watch for signals"));
}

// Gives the exit status, or nothing if the daemon has exited.
std::optional<int> watch(Channel& daemon, DaemonStatus before, DaemonStatus now) {
  const Descriptor signals = watch_signals();
  const Screen screen;
  while (true) {
    Screen::draw(before, now);
    std::array<pollfd, 3> watched = {
        {{daemon.fd(), POLLIN}, {signals.get(), POLLIN}, {screen.keyboard(), POLLIN}}};
    if (poll(watched.data(), watched.size(), frame_ms) == 0) {
      before = std::exchange(now, daemon_status(daemon));
    } else if (watched[0].revents != 0) {
      return std::nullopt;  // Unasked, it only ever closes the socket.
    } else if (signalfd_siginfo signal = {}; watched[1].revents != 0) {
      checked(read(signals.get(), &signal, sizeof(signal)), "read a signal");
      if (signal.ssi_signo != SIGWINCH) return 130;
    } else if (char key = 0; watched[2].revents != 0) {
      if (read(STDIN_FILENO, &key, 1) <= 0 || key == 'q') return 0;
    }
  }
}

}  // namespace

int top_command(const Arguments& arguments) {
  Channel daemon = connect_to_daemon(arguments.text(setting::socket));
  DaemonStatus before = daemon_status(daemon);
  poll(nullptr, 0, first_frame_ms);
  DaemonStatus now = daemon_status(daemon);
  if (isatty(STDOUT_FILENO) == 0) {
    constexpr size_t process_rows_max = 200;
    print(as_text(describe_activity(before, now, process_rows_max)));
    return 0;
  }
  const std::optional<int> status = watch(daemon, std::move(before), std::move(now));
  if (!status) print("The daemon has exited.\n");
  return status.value_or(0);
}

}  // namespace shmlab
