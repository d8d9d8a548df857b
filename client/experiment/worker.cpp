#include "client/experiment/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "client/native/host_files.hpp"
#include "config/base/paths.hpp"

namespace shmlab {
namespace {

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends = {};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket pair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// vfork, because copying the page tables of a large comparison for each trial would be quadratic.
pid_t spawn(const std::string& program, int socket) {
  checked(access(program.c_str(), X_OK), "run " + program);
  const pid_t parent = getpid();
  const pid_t pid = vfork();
  if (pid != 0) return checked(pid, "fork " + program);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() == parent && dup2(socket, private_socket_fd) >= 0) {
    fcntl(private_socket_fd, F_SETFD, 0);
    execl(program.c_str(), program.c_str(), "--private", nullptr);
  }
  _exit(127);
}

}  // namespace

// A real server is run by the simulator, on the model or not.
Worker::Worker(const Settings& point)
    : Worker(point.engine() == Engine::native && !point.workload().is_external(), socket_pair()) {}

Worker::Worker(bool is_daemon, std::pair<Descriptor, Descriptor> sockets)
    : is_daemon_(is_daemon),
      channel_(std::move(sockets.first)),
      pid_(spawn(is_daemon ? daemon_program() : simulator_program(), sockets.second.get())) {}

Worker::~Worker() {
  if (pid_ != 0) reap();
}

// A daemon is given time to end its clients. A simulator has none, and may be too busy to notice.
int Worker::reap() {
  if (is_daemon_) {
    constexpr int patience_ms = 3000;
    shutdown(fd(), SHUT_WR);
    pollfd closed = {.fd = fd(), .events = 0};
    if (!process_status(pid_).stopped()) poll(&closed, 1, patience_ms);
  }
  kill(pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  pid_ = 0;
  return status;
}

std::string Worker::name() const {
  return fmt::format("the {} (pid {})", is_daemon_ ? "daemon" : "simulator", pid_);
}

void Worker::start(const Settings& point, uint32_t trial_number, int input_fd,
                   const PreparedServer* server) {
  Json request = {{"request", "run"}, {"point", point}, {"trial", trial_number}};
  if (server != nullptr) write_json(request["server"], *server);
  channel_.send(request, std::span(&input_fd, input_fd < 0 ? 0 : 1));
}

std::optional<Trial> Worker::take_result() {
  if (!channel_.read_some()) {
    const std::string who = name();
    const int status = reap();
    if (!WIFSIGNALED(status))
      throw RunError("{} died with exit status {}", who, WEXITSTATUS(status));
    throw RunError("{} died of signal {} ({})", who, WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  for (Json reply; channel_.take_message(reply);) {
    schedules_run_ = reply.value("schedules", uint64_t{0});
    if (reply.contains("trial")) return read_json<Trial>(reply.at("trial"));
  }
  return {};
}

void Worker::signal(int number) const { kill(-pid_, number); }

void Worker::require_running() const {
  if (process_status(pid_).state == 'T') throw RunError("{} was stopped by a signal", name());
}

}  // namespace shmlab
