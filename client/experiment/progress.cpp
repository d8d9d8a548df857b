#include "client/experiment/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

namespace shmlab {
namespace {

std::string rough_time(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Progress::Progress(size_t total, double budget_seconds)
    : total_(total), budget_seconds_(budget_seconds), enabled_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (drawn_) std::fputs("\r\033[K", stderr);
}

void Progress::draw(uint64_t schedules) {
  using Seconds = std::chrono::duration<double>;
  const Clock::time_point now = Clock::now();
  if (!enabled_ || Seconds(now - drawn_at_).count() < 0.2) return;
  // A job in the background must not write over its user's prompt.
  if (const pid_t owner = tcgetpgrp(STDERR_FILENO); owner > 0 && owner != getpgrp()) return;
  drawn_at_ = now;
  drawn_ = true;

  constexpr size_t bar_width = 24;
  const double elapsed = Seconds(now - started_at_).count();
  const double share = static_cast<double>(done_) / static_cast<double>(total_);
  std::string time = rough_time(elapsed) + " so far";
  if (done_ > 0) {
    const double whole = Seconds(advanced_at_ - started_at_).count() / share;
    time = rough_time(std::max(whole - elapsed, 1.0)) + " left";
  } else if (budget_seconds_ > elapsed) {
    time = "up to " + rough_time(budget_seconds_ - elapsed) + " left";
  }
  std::string line =
      fmt::format("[{:<{}}] {}/{} trials, {}", std::string(done_ * bar_width / total_, '#'),
                  bar_width, done_, total_, time);
  if (schedules > 0) line += fmt::format(", {} schedules", schedules);
  winsize size = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line.resize(std::min<size_t>(line.size(), size.ws_col - 1));
  }
  std::fputs(("\r" + line + "\033[K").c_str(), stderr);
}

}  // namespace shmlab
