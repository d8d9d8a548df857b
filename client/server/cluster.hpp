// The data that trials start from. It is made natively, by the very build that is to run on it,
// since a patch may change what is on disk.
#pragma once

#include "client/server/cache.hpp"
#include "client/server/server.hpp"

namespace shmlab {

struct ClusterOrder {
  const Settings& settings;
  ServerFiles files;  // `data` is where it may be made.
  fs::path build;
  const std::string& init;  // The texts of these files, or empty.
  const std::string& script;
};

// The first OID that a new cluster gives out.
constexpr uint32_t bench_database_oid = 16384;

// Gives the data folder in the cache. Throws UserError.
fs::path find_or_make_cluster(const ClusterOrder& order, Cache& cache,
                              std::vector<std::string>& notes);

}  // namespace shmlab
