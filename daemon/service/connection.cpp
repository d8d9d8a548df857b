#include "daemon/service/connection.hpp"

#include <poll.h>

#include <nlohmann/json.hpp>

namespace shmlab {
namespace {

constexpr size_t request_bytes_max = 64 * kilobyte;

}  // namespace

Connection::Connection(EventLoop& loop, Descriptor socket, pid_t peer)
    : channel_(std::move(socket)),
      watch_(loop, channel_.fd(), [this] { on_ready(); }),  // Also makes the socket non-blocking.
      loop_(loop.get()),
      peer_(peer),
      last_active_ms_(uv_now(loop_)) {}

void Connection::on_ready() {
  last_active_ms_ = uv_now(loop_);
  if (!unsent_.empty()) return write_some({});
  try {
    // Input piles up only behind a request that has to wait.
    closed_ |= channel_.unparsed_bytes() > 2 * request_bytes_max || !channel_.read_some();
  } catch (const RunError& error) {
    send(error_message(error));
    closed_ = true;
  }
}

const Json* Connection::peek_request() {
  if (closed_ || !unsent_.empty()) return nullptr;
  if (request_) return request_.get();
  if (Json message; channel_.take_message(message)) {
    request_ = std::make_shared<Json>(std::move(message));
  } else if (channel_.unparsed_bytes() > request_bytes_max) {
    throw UserError("a request may have at most {}", spell_size(request_bytes_max));
  }
  return request_.get();
}

void Connection::consume_request() { request_.reset(); }

void Connection::send(const Json& message, std::span<const int> descriptors) {
  unsent_ += to_line(message);
  write_some(descriptors);
}

void Connection::write_some(std::span<const int> descriptors) {
  const ssize_t sent = send_some(channel_.fd(), unsent_, descriptors);
  if (sent >= 0) {
    unsent_.erase(0, static_cast<size_t>(sent));
  } else if ((errno != EAGAIN && errno != EINTR) || !descriptors.empty()) {
    unsent_.clear();
    closed_ = true;
  }
  watch_.watch_for(unsent_.empty() ? UV_READABLE : UV_WRITABLE);
}

void Connection::drain() {
  pollfd writable = {.fd = channel_.fd(), .events = POLLOUT};
  for (int round = 0; round < 10 && !unsent_.empty() && poll(&writable, 1, 100) > 0; ++round) {
    write_some({});
  }
}

}  // namespace shmlab
