#include "tests/support/program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "config/base/paths.hpp"
#include "tests/support/catch.hpp"

namespace shmlab::test {
namespace {

namespace fs = std::filesystem;

double clock_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Descriptor capture_file() {
  Descriptor file(checked(memfd_create("capture", MFD_CLOEXEC), "capture output"));
  fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string contents_of(const Descriptor& file) {
  return read_file(fmt::format("/proc/self/fd/{}", file.get()));
}

}  // namespace

Json Outcome::json() const { return Json::parse(out); }

Started::Started(const std::string& command)
    : command_(command), out_(capture_file()), err_(capture_file()), started_at_(clock_seconds()) {
  const std::string path =
      fmt::format("{}:{}", fs::path(daemon_program()).parent_path().string(), std::getenv("PATH"));
  pid_ = checked(fork(), "fork");
  setpgid(pid_, pid_);
  if (pid_ != 0) return;
  // A shell's background jobs inherit ignored signals.
  for (const int number : {SIGINT, SIGQUIT, SIGPIPE}) std::signal(number, SIG_DFL);
  setenv("PATH", path.c_str(), 1);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(out_.get(), STDOUT_FILENO);
  dup2(err_.get(), STDERR_FILENO);
  execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
  _exit(127);
}

Started::~Started() {
  if (reaped_) return;
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::string Started::out() const { return contents_of(out_); }
std::string Started::err() const { return contents_of(err_); }

Outcome Started::wait(double limit_seconds) {
  int status = 0;
  rusage usage = {};
  const Descriptor process(
      static_cast<int>(checked(syscall(SYS_pidfd_open, pid_, 0), "watch a command")));
  pollfd ended = {.fd = process.get(), .events = POLLIN};
  while (poll(&ended, 1, static_cast<int>(limit_seconds * 1000)) < 0 && errno == EINTR) continue;
  reaped_ = wait4(pid_, &status, WNOHANG, &usage) == pid_;
  if (!reaped_)
    FAIL("still running after " << limit_seconds << " s: " << command_ << '\n' << err());
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = out(),
          .err = err(),
          .seconds = clock_seconds() - started_at_,
          .peak_bytes = usage.ru_maxrss * kilobyte};
}

Outcome shell(const std::string& command) { return Started(command).wait(); }

Json result_of(const std::string& arguments, int status) {
  const Outcome outcome = shell("shmlab " + arguments + " --format json");
  CAPTURE(arguments, outcome.err, outcome.out);
  REQUIRE(outcome.status == status);
  return outcome.json();
}

Json point_of(const std::string& arguments, int status) {
  const Json points = result_of(arguments, status).at("points");
  REQUIRE(points.size() == 1);
  return points.at(0);
}

bool eventually(const std::function<bool()>& condition, double limit_seconds) {
  const double start = clock_seconds();
  while (!condition()) {
    const double waited = clock_seconds() - start;
    if (waited > limit_seconds) return false;
    // Ever more rarely, so that polling does not disturb a measurement; at most 2% late.
    usleep(static_cast<useconds_t>(std::clamp(waited * 2e4, 200.0, 1e5)));
  }
  return true;
}

TempFolder::TempFolder() : path_(fs::temp_directory_path() / "shmlab-test-XXXXXX") {
  checked(mkdtemp(path_.data()) == nullptr ? -1 : 0, "make a temporary folder");
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path(name), std::ios::binary) << contents;
  return path(name);
}

std::string read_file(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

std::string source_path(const std::string& relative) {
  return fs::canonical(data_folder("")).parent_path() / relative;
}

}  // namespace shmlab::test
