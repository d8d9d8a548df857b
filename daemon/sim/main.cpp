// shmlab-sim: answers `run` requests on the model or under the checker. shmlab starts it.
#include <nlohmann/json.hpp>

#include "config/wire/protocol.hpp"
#include "daemon/sim/engines.hpp"

namespace shmlab::sim {
namespace {

Trial answer(const Json& request, Channel& channel) {
  const std::vector<Descriptor> descriptors = channel.take_descriptors();
  const auto settings = read_json<Settings>(request.at("point"));
  if (settings.workload().is_external()) {
    return run_server(settings, read_json<PreparedServer>(request.at("server")),
                      request.value("trial", 0U));
  }
  const Mapping block = Mapping::read_only(descriptors.empty() ? -1 : descriptors.front().get());
  const PageInput input = PageInput::view(block.bytes());
  if (settings.engine() == Engine::checker) {
    return check(settings, input, [&](uint64_t count) { channel.send({{"schedules", count}}); });
  }
  return predict(settings, input, request.value("trial", 0U));
}

int serve() {
  Channel channel{Descriptor(private_socket_fd)};
  for (Json request; channel.receive(request);) {
    try {
      channel.send({{"trial", answer(request, channel)}});
    } catch (const std::exception& error) {
      channel.send(error_message(error));
    }
  }
  return 0;
}

}  // namespace
}  // namespace shmlab::sim

int main(int argc, char** argv) {
  return shmlab::run_program("shmlab-sim", [&] {
    if (argc != 2 || std::string_view(argv[1]) != "--private") {
      throw shmlab::UserError("this helper is started by shmlab; see 'shmlab --help'");
    }
    return shmlab::sim::serve();
  });
}
