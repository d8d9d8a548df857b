// The control protocol: one JSON object a line on a Unix socket. docs/architecture.md lists the
// messages. This is the blocking end, which every program but the daemon uses.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "config/base/descriptor.hpp"
#include "config/wire/json.hpp"

namespace shmlab {

// A private daemon, or the simulator, is started with `--private` and finds its socket here.
constexpr int private_socket_fd = 3;

class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  int fd() const { return socket_.get(); }

  // Throws RunError if the other end has gone.
  void send(const Json& message, std::span<const int> descriptors = {}) const;
  // Blocks. Gives false when the other end has gone. An {"error"} message is thrown, as a
  // UserError if its status is 2 and otherwise as a RunError.
  bool receive(Json& message);

  // The pieces of receive(), for a caller with its own poll loop.
  bool read_some();  // False when the other end has gone.
  bool take_message(Json& message);
  size_t unparsed_bytes() const { return buffer_.size(); }

  // The descriptors that have arrived so far, in order.
  std::vector<Descriptor> take_descriptors() { return std::move(descriptors_); }

 private:
  Descriptor socket_;
  std::string buffer_;
  size_t searched_ = 0;
  std::vector<Descriptor> descriptors_;
};

// One sendmsg() call. Returns the bytes sent, or -1 with errno set.
ssize_t send_some(int socket, std::string_view bytes, std::span<const int> descriptors);

// {"error": text, "status": 1 or 2}
Json error_message(const std::exception& error);

}  // namespace shmlab
