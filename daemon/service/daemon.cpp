// The daemon's main loop, and the requests of the control protocol.
#include "daemon/service/daemon.hpp"

#include <csignal>
#include <nlohmann/json.hpp>

#include "client/native/socket_address.hpp"
#include "config/settings/resolve.hpp"
#include "daemon/service/connection.hpp"
#include "daemon/service/listener.hpp"
#include "daemon/service/supervisor.hpp"

namespace shmlab {
namespace {

// Idle peers must leave descriptors for the daemon's own use, and for the memory of runs.
size_t connections_max() {
  constexpr long reserved = 24;
  return static_cast<size_t>(std::clamp(sysconf(_SC_OPEN_MAX) - reserved, 2L, 256L));
}

class Daemon {
 public:
  Daemon() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size then fails the call, with a reason.
    signals_.emplace_back(loop_, SIGCHLD, [] {});
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction inherited = {};
      sigaction(number, nullptr, &inherited);
      if (number == SIGHUP && inherited.sa_handler == SIG_IGN) continue;  // Under nohup.
      signals_.emplace_back(loop_, number, [this, number] { stop_for(number); });
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
  }

  int serve_standing(const Settings& settings, const std::string& socket_path) {
    listener_.emplace(socket_path);
    supervise(settings, -1);
    listener_watch_.emplace(loop_, listener_->fd(), [this] { peers_waiting_ = true; });
    fmt::print(stderr, "shmlabd: pid {} serves {}\n", getpid(), listener_->path());
    return serve();
  }

  int serve_private() {
    connections_.emplace_back(loop_, Descriptor(private_socket_fd), getppid());
    return serve();
  }

 private:
  void supervise(const Settings& settings, int input_fd) {
    supervisor_.emplace(settings, input_fd, [this](Supervisor::RunId id, const Trial& trial) {
      for (Connection& connection : connections_) {
        if (connection.run != id) continue;
        connection.run.reset();
        connection.send({{"trial", trial}});
      }
    });
  }

  void stop_for(int signal_number) {
    stopping_ = true;
    exit_status_ = signal_number == SIGINT ? 130 : 0;
  }

  int serve() {
    while (!stopping_ && (listener_ || !connections_.empty())) {
      loop_.run_once();
      if (std::exchange(peers_waiting_, false)) accept_peers();
      int status = 0;
      for (pid_t pid = 0; supervisor_ && next_child_event(pid, status);) {
        supervisor_->note_child_event(pid, status);
      }
      for (Connection& connection : connections_) answer(connection);
      drop_closed_connections();
      if (!supervisor_) continue;
      const bool admitted = supervisor_->admits_runs();
      const Nanoseconds next = supervisor_->advance();
      // A request may have been waiting for the supervisor.
      alarm_.set(admitted ? std::min(next - cpu::now(), 3600 * second) : 0);
    }
    listener_watch_.reset();
    listener_.reset();
    if (supervisor_)
      supervisor_->abort({"daemon-stopped", "the daemon was stopped during the run"});
    for (Connection& connection : connections_) connection.drain();
    return exit_status_;
  }

  void accept_peers() {
    Descriptor socket(accept4(listener_->fd(), nullptr, nullptr, SOCK_CLOEXEC));
    const bool crowded = socket ? connections_.size() >= connections_max() : errno == EMFILE;
    if (crowded && !close_idlest() && !socket) {
      usleep(10'000);  // Nothing can be accepted until a run ends; do not spin meanwhile.
    }
    if (!socket) return;
    const ucred peer = peer_of(socket.get());
    if (peer.uid == geteuid()) connections_.emplace_back(loop_, std::move(socket), peer.pid);
  }

  bool close_idlest() {
    Connection* idlest = nullptr;
    for (Connection& connection : connections_) {
      if (connection.run || connection.closed()) continue;
      if (idlest == nullptr || connection.last_active_ms() < idlest->last_active_ms()) {
        idlest = &connection;
      }
    }
    if (idlest != nullptr) idlest->close();
    return idlest != nullptr;
  }

  void drop_closed_connections() {
    for (Connection& connection : connections_) {
      SupervisedRun* const run = connection.closed() ? run_of(connection) : nullptr;
      if (run == nullptr || run->all_gone()) continue;
      supervisor_->abort(
          {"process-died", fmt::format("shmlab (pid {}) died during its run, and its "
                                       "clients with it",
                                       connection.peer())});
    }
    connections_.remove_if([](const Connection& connection) { return connection.closed(); });
  }

  SupervisedRun* run_of(const Connection& connection) {
    return connection.run ? supervisor_->find(*connection.run) : nullptr;
  }

  void answer(Connection& connection) {
    try {
      while (const Json* request = connection.peek_request()) {
        if (!carry_out(connection, *request)) return;
        connection.consume_request();
      }
    } catch (const std::exception& error) {
      connection.send(error_message(error));
      connection.close();
    }
  }

  // Gives false if the request has to wait.
  bool carry_out(Connection& connection, const Json& request) {
    const auto kind = request.at("request").get<std::string>();
    SupervisedRun* const run = run_of(connection);
    if (kind == (listener_ ? "attach" : "run")) {
      if (supervisor_ && !supervisor_->admits_runs()) return false;
      start_run(connection, request);
    } else if (kind == "forked" || kind == "child" || kind == "finish") {
      if (run != nullptr) follow_run(*run, kind, request);  // Otherwise it has just ended.
    } else if (kind == "settings" && supervisor_) {
      connection.send(supervisor_->settings());
    } else if (kind == "status" && supervisor_) {
      DaemonStatus status = supervisor_->status();
      if (listener_) status.socket = listener_->path();
      connection.send(status);
    } else if (kind == "stop") {
      stopping_ = true;
      connection.send({{"stopping", true}});
    } else {
      throw UserError("unknown request '{}'", kind);
    }
    return true;
  }

  void follow_run(SupervisedRun& run, const std::string& kind, const Json& request) {
    if (kind == "finish") return run.finish();
    if (kind == "child")
      return supervisor_->note_child_event(request.at("pid"), request.at("wait_status"));
    for (const Json& pid : request.at("pids")) run.add_child(pid);
  }

  void start_run(Connection& connection, const Json& request) {
    std::vector<Descriptor> descriptors = connection.take_descriptors();
    RunRequest run = {.point = read_json<Settings>(request.at("point")),
                      .input = descriptors.empty() ? Descriptor() : std::move(descriptors.front()),
                      .trial_number = request.value("trial", 0U),
                      .parent = listener_ ? connection.peer() : getpid()};
    if (connection.run) throw UserError("this connection already has a run");
    if (!run.point.has_workload() || run.point.engine() != Engine::native) {
      throw UserError("a daemon runs only native workloads");
    }
    if (listener_) {
      validate_attached(run.point);
    } else {
      supervise(run.point, run.input.get());
    }
    connection.run = supervisor_->start(std::move(run));
    if (listener_) grant(connection, *run_of(connection));
  }

  void validate_attached(const Settings& point) const {
    std::vector<Given> given;
    for (const auto& [setting, value] : point.values())
      given.push_back({std::string(setting->name), value.text, "attach"});
    resolve_attached(point.workload(), given, supervisor_->settings());
  }

  void grant(Connection& connection, const SupervisedRun& run) const {
    const cpu::native::Calibration& clock = cpu::native::calibration;
    const std::array descriptors = {supervisor_->segment_fd(), run.memory().fd()};
    connection.send(
        {{"segment", supervisor_->settings()},
         {"first_slot", run.first_slot()},
         {"run_bytes", run.run().layout().bytes()},
         {"calibration",
          {clock.tick_origin, clock.ns_per_tick, clock.steps_per_ns, clock.clock_cost}}},
        descriptors);
  }

  EventLoop loop_;
  Alarm alarm_{loop_};
  std::list<SignalWatch> signals_;
  std::optional<Listener> listener_;
  std::optional<DescriptorWatch> listener_watch_;
  std::list<Connection> connections_;
  std::optional<Supervisor> supervisor_;
  bool peers_waiting_ = false;
  bool stopping_ = false;
  int exit_status_ = 0;
};

}  // namespace

int serve_standing(const Settings& segment_settings, const std::string& socket_path) {
  return Daemon().serve_standing(segment_settings, socket_path_or_default(socket_path));
}

int serve_private() { return Daemon().serve_private(); }

}  // namespace shmlab
