#include "config/wire/protocol.hpp"

#include <sys/socket.h>

#include <array>
#include <nlohmann/json.hpp>

namespace shmlab {
namespace {

constexpr size_t descriptors_max = 4;

struct Envelope {
  explicit Envelope(iovec payload) : data(payload) {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  iovec data;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(descriptors_max * sizeof(int))> control = {};
  msghdr header = {};
};

}  // namespace

ssize_t send_some(int socket, std::string_view bytes, std::span<const int> descriptors) {
  Envelope envelope({const_cast<char*>(bytes.data()), bytes.size()});
  cmsghdr* const rights = CMSG_FIRSTHDR(&envelope.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(descriptors.size_bytes());
  std::ranges::copy(descriptors, reinterpret_cast<int*>(CMSG_DATA(rights)));
  envelope.header.msg_controllen = descriptors.empty() ? 0 : CMSG_SPACE(descriptors.size_bytes());
  return sendmsg(socket, &envelope.header, MSG_NOSIGNAL);
}

void Channel::send(const Json& message, std::span<const int> descriptors) const {
  const std::string line = to_line(message);
  for (std::string_view left = line; !left.empty();) {
    const ssize_t sent = send_some(fd(), left, descriptors);
    if (sent < 0 && errno == EINTR) continue;
    left.remove_prefix(static_cast<size_t>(checked(sent, "write to the control socket")));
    descriptors = {};
  }
}

bool Channel::read_some() {
  std::array<char, 16384> chunk = {};
  Envelope envelope({chunk.data(), chunk.size()});
  const ssize_t count = recvmsg(fd(), &envelope.header, MSG_CMSG_CLOEXEC);
  if (count <= 0) return count < 0 && (errno == EINTR || errno == EAGAIN);
  buffer_.append(chunk.data(), static_cast<size_t>(count));
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header)) {
    const std::span arrived(reinterpret_cast<const int*>(CMSG_DATA(rights)),
                            (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    for (const int descriptor : arrived) {
      Descriptor owned(descriptor);
      if (descriptors_.size() < descriptors_max) descriptors_.push_back(std::move(owned));
    }
  }
  if ((envelope.header.msg_flags & MSG_CTRUNC) != 0) {
    throw RunError("cannot receive a file descriptor: too many open files");
  }
  return true;
}

bool Channel::take_message(Json& message) {
  const size_t end = buffer_.find('\n', searched_);
  searched_ = end == std::string::npos ? buffer_.size() : 0;
  if (end == std::string::npos) return false;
  // Copying and printing JSON recurse, so absurd nesting would overflow the stack.
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > 32) throw UserError("a control message is nested too deeply");
    return true;
  };
  message = Json::parse(std::string_view(buffer_).substr(0, end), shallow, false);
  buffer_.erase(0, end + 1);
  if (!message.is_object()) throw UserError("a control message must be one JSON object on a line");
  if (!message.contains("error")) return true;
  const auto text = message.at("error").get<std::string>();
  if (message.value("status", 1) == 2) throw UserError("{}", text);
  throw RunError("{}", text);
}

bool Channel::receive(Json& message) {
  while (!take_message(message)) {
    if (!read_some()) return false;
  }
  return true;
}

Json error_message(const std::exception& error) {
  return {{"error", error.what()}, {"status", exit_status_of(error)}};
}

}  // namespace shmlab
