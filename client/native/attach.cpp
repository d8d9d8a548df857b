// An attached run. This process forks the clients and tells the daemon what becomes of them; the
// daemon times the run, reads the counters and writes the result, as it does for its own children.
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "client/native/daemon_link.hpp"
#include "client/native/launcher.hpp"
#include "client/native/shared_block.hpp"
#include "client/native/socket_address.hpp"

namespace shmlab {
namespace {

// Owns the children, and a descriptor that becomes readable when something happens to one.
class Children {
 public:
  Children() {
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    std::signal(SIGCHLD, SIG_DFL);  // If it was inherited as ignored, no exit would be reported.
    sigprocmask(SIG_BLOCK, &child_signal, &mask_before_);
    events_ = Descriptor(
        checked(signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK), "watch the clients"));
  }
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    end_children({living_.begin(), living_.end()});
    sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
  }

  int fd() const { return events_.get(); }

  void launch(const Launcher& launcher, const Run& run, const Channel& daemon) {
    constexpr size_t pids_per_message = 1000;
    std::vector<pid_t> pids;
    for (const Process& process : run.processes()) {
      pids.push_back(launcher.launch(process));
      living_.insert(pids.back());
      if (pids.size() < pids_per_message && living_.size() < run.processes().size()) continue;
      daemon.send({{"request", "forked"}, {"pids", std::exchange(pids, {})}});
    }
  }

  void report(const Channel& daemon) {
    signalfd_siginfo ignored = {};
    while (read(fd(), &ignored, sizeof(ignored)) > 0) continue;
    int status = 0;
    for (pid_t pid = 0; next_child_event(pid, status);) {
      if (WIFEXITED(status) || WIFSIGNALED(status)) living_.erase(pid);
      daemon.send({{"request", "child"}, {"pid", pid}, {"wait_status", status}});
    }
  }

 private:
  sigset_t mask_before_ = {};
  Descriptor events_;
  std::set<pid_t> living_;
};

Trial await_result(Channel& daemon, Children& children, int interrupt_fd) {
  std::array<pollfd, 3> watched = {
      {{daemon.fd(), POLLIN}, {children.fd(), POLLIN}, {interrupt_fd, POLLIN}}};
  Json reply;
  while (!daemon.take_message(reply)) {
    const int ready = poll(watched.data(), watched.size(), 1000);
    if (ready == 0) require_responsive(daemon);
    if (ready <= 0) continue;
    if (watched[0].revents != 0) {
      if (!daemon.read_some()) throw RunError("the daemon died during the run");
    } else if (watched[1].revents != 0) {
      children.report(daemon);
    } else {
      daemon.send({{"request", "finish"}});
      watched[2].fd = -1;
    }
  }
  return read_json<Trial>(reply.at("trial"));
}

}  // namespace

Trial attach_trial(Channel& daemon, const Settings& point, int input_fd, uint32_t trial_number,
                   int interrupt_fd) {
  const Json grant =
      ask_daemon(daemon, {{"request", "attach"}, {"point", point}, {"trial", trial_number}},
                 std::span(&input_fd, input_fd < 0 ? 0 : 1));
  std::vector<Descriptor> descriptors = daemon.take_descriptors();
  if (descriptors.size() != 2) throw RunError("the daemon did not pass its segment");
  const SharedBlock segment_block(std::move(descriptors[0]));
  const SharedBlock run_block(std::move(descriptors[1]));
  const Mapping input = Mapping::read_only(input_fd);

  const Segment segment(read_json<Settings>(grant.at("segment")), segment_block.address());
  const Run run(segment, point, run_block.address(), grant.at("first_slot").get<ProcNumber>(),
                PageInput::view(input.bytes()));
  if (segment.fingerprint() != segment.stored_fingerprint() ||
      run.layout().bytes() != grant.at("run_bytes").get<size_t>()) {
    daemon.send({{"request", "finish"}});
    throw RunError("the daemon is from another build of shmlab; restart it");
  }
  const Json& clock = grant.at("calibration");
  cpu::native::calibration = {clock.at(0), clock.at(1), clock.at(2), clock.at(3)};
  cpu::native::register_for_heavy_fences();

  Children children;
  children.launch(Launcher(segment, run, input.bytes(), trial_number, peer_of(daemon.fd()).pid),
                  run, daemon);
  return await_result(daemon, children, interrupt_fd);
}

}  // namespace shmlab
