// One peer of the control socket. Nothing that it sends, or fails to read, can block the daemon.
#pragma once

#include <optional>

#include "config/wire/protocol.hpp"
#include "daemon/service/event_loop.hpp"

namespace shmlab {

class Connection {
 public:
  Connection(EventLoop& loop, Descriptor socket, pid_t peer);

  pid_t peer() const { return peer_; }
  bool closed() const { return closed_; }
  uint64_t last_active_ms() const { return last_active_ms_; }

  // The next request, which stays the next until it is consumed. There is none while a reply is
  // still unsent. Throws on a malformed or oversized one.
  const Json* peek_request();
  void consume_request();
  std::vector<Descriptor> take_descriptors() { return channel_.take_descriptors(); }

  // Descriptors may only go with the reply to a request.
  void send(const Json& message, std::span<const int> descriptors = {});
  void close() { closed_ = true; }
  // For the daemon's last words: waits a moment for the peer to read what is unsent.
  void drain();

  std::optional<uint64_t> run;  // The run that it has asked for, until the result is sent.

 private:
  void on_ready();
  void write_some(std::span<const int> descriptors);

  Channel channel_;
  DescriptorWatch watch_;
  uv_loop_t* loop_;
  pid_t peer_;
  std::shared_ptr<Json> request_;
  std::string unsent_;
  uint64_t last_active_ms_;
  bool closed_ = false;
};

}  // namespace shmlab
