// All that a real server needs before its first trial: a build, and a cluster that is filled and
// aged.
#pragma once

#include <memory>

#include "client/server/cache.hpp"
#include "client/server/source.hpp"
#include "config/wire/fields.hpp"

namespace shmlab {

// What a trial is told of them.
struct PreparedServer {
  std::string scratch;
  std::string install;  // A copy, as the unprivileged user may be unable to enter the cache.
  std::string cluster;  // In the cache, never to be changed.
  std::string script;   // Empty for one of pgbench's own.
};
void transfer(Node& node, PreparedServer& prepared);

class ServerPreparer {
 public:
  // Reads a point's files, and throws a UserError if they are wrong.
  void check(const Settings& settings);
  // The result holds for as long as this object lives. Adds what the user should know to `notes`.
  PreparedServer prepare(const Settings& settings, std::vector<std::string>& notes);

 private:
  const Source& source_of(const Settings& settings);
  const std::string& text_of(const Settings& settings, const Setting& file);
  fs::path installed(const fs::path& build, Engine engine) const;

  Scratch scratch_;  // First, so that its janitor holds none of the cache's locks.
  Cache cache_;
  std::map<std::string, Source> sources_;
  std::map<std::string, std::string> texts_;
  std::map<std::string, fs::path> builds_;
};

}  // namespace shmlab
