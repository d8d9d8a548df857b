#include "config/areas/areas.hpp"

namespace shmlab {

Area command_area() {
  return {.title = "Commands",
          .settings = {
              {.name = "socket",
               .type = Type::file,
               .scope = Scope::command,
               .help = "the daemon's control socket; by default a path of the user's own"},
          }};
}

}  // namespace shmlab
