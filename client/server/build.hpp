// Builds a point's source: for the model, with the guests' toolchain, and otherwise as it is. A new
// build starts from a copy of the most alike in the cache, so that make redoes only what differs.
#pragma once

#include "client/server/cache.hpp"
#include "client/server/source.hpp"

namespace shmlab {

constexpr const char* runtime_library = "libshmlab-guest.so";
// Beside a plain postgres. It logs its page requests: see daemon/server/module/requests.c.
constexpr const char* tracing_server = "postgres-tracing";

// Gives the cache's entry, in which `install` is the installation. Of contrib, it has the modules
// that `mentions` names. Throws UserError.
fs::path find_or_build(const Settings& settings, const Source& source, const std::string& mentions,
                       Cache& cache, const fs::path& scratch);

// Throws a UserError that says what this host lacks.
void require_build_tools(Engine engine);

}  // namespace shmlab
