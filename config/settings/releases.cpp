#include "config/settings/releases.hpp"

#include "config/base/text.hpp"

namespace shmlab {
namespace {

struct Release {
  std::string_view name;
  ReleaseSettings changes;  // From the entry before.
};

const std::vector<Release>& releases() {
  static const std::vector<Release> table = {
      {"9.3",
       {{"spinlock", "tas"},
        {"lwlock", "spinlock"},
        {"procarray", "plain"},
        {"latch", "signal"},
        {"header", "spinlock"},
        {"mapping", "partitioned"},
        {"partitions", "16"},
        {"hash-freelists", "1"},
        {"alloc", "two-locks"},
        {"sweep", "lwlock"},
        {"freelist", "spinlock"},
        {"bgwriter", "on"},
        {"hints", "no-checksum"},
        {"queue", "spinlock"},
        {"ring-index", "modulo"},
        {"reader", "sticky"},
        {"project", "on"},
        {"notify", "broadcast"},
        {"slots", "all"}}},
      {"9.4", {{"spinlock", "ttas"}}},
      {"9.5", {{"lwlock", "atomic-spinlist"}, {"partitions", "128"}, {"sweep", "atomic"}}},
      {"9.6",
       {{"lwlock", "atomic-listwalk"},
        {"procarray", "group"},
        {"header", "atomic"},
        {"hash-freelists", "32"}}},
      {"10", {}},
      {"11", {{"queue", "lazy-consume"}, {"project", "off"}}},
      {"12", {}},
      {"13", {{"notify", "lazy"}, {"slots", "list"}}},
      {"14", {{"procarray", "dense"}, {"latch", "maybe-sleeping"}}},
      {"15", {{"queue", "lazy-send"}}},
      {"16", {{"lwlock", "atomic"}, {"alloc", "victim-first"}}},
      {"17", {}},
      {"18", {{"hints", "copy"}}},
      {"19",
       {{"sweep", "cas"},
        {"freelist", "none"},
        {"hints", "share-exclusive-batch"},
        {"notify", "channel"}}},
      // No release: the fastest correct combination found.
      {"best",
       {{"lwlock", "distributed"},
        {"header", "distributed"},
        {"mapping", "lock-free"},
        {"sweep", "batched"}}},
  };
  return table;
}

}  // namespace

std::vector<std::string> release_names() { return names_of(releases()); }

ReleaseSettings release_settings(std::string_view release) {
  ReleaseSettings settings;
  for (const Release& step : releases()) {
    for (const auto& [name, text] : step.changes) settings[name] = text;
    if (step.name == release) break;
  }
  return settings;
}

}  // namespace shmlab
