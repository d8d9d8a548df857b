#include "client/server/notice.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "config/base/text.hpp"

namespace shmlab {
namespace {

void redraw(const std::string& text) {
  if (tcgetpgrp(STDERR_FILENO) == getpgrp()) std::fputs(("\r" + text + "\033[K").c_str(), stderr);
}

}  // namespace

Notice::Notice(const std::string& doing) {
  redraw("");
  std::fputs(("shmlab: " + printable(doing) + "\n").c_str(), stderr);
}

Notice::~Notice() { redraw(""); }

void Notice::update(std::optional<double> share_done) const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began_;
  const std::string share = fmt::format(", about {:.0f}% done", 100 * share_done.value_or(0));
  redraw(fmt::format("  {:.0f} s so far{}", elapsed.count(), share_done ? share : ""));
}

}  // namespace shmlab
