// Builds and clusters that are kept from run to run. An entry is a folder that never changes. It is
// made in the workshop and then renamed, so a half-made one is never found.
#pragma once

#include <optional>

#include "client/server/files.hpp"

namespace shmlab {

class Cache {
 public:
  struct Entry {
    fs::path path;
    std::string about;
    uint64_t bytes;
    fs::file_time_type used_at;
  };

  // The one place where entries are made, by one process at a time. Builds hold its path.
  class Workshop {
   public:
    explicit Workshop(Cache& cache);
    Workshop(const Workshop&) = delete;
    Workshop& operator=(const Workshop&) = delete;
    ~Workshop();

    const fs::path& path() const { return path_; }
    // Makes it an entry, and drops those that were used longest ago until the rest fit the limit.
    fs::path publish(const std::string& name, const std::string& about);

   private:
    Cache& cache_;
    Descriptor lock_;
    fs::path path_;
  };

  Cache();  // In XDG_CACHE_HOME or HOME, limited by SHMLAB_CACHE_LIMIT.

  const fs::path& root() const { return root_; }
  uint64_t limit_bytes() const { return limit_bytes_; }
  std::vector<Entry> entries() const;  // The last used first.

  // What it finds stays for as long as this object does.
  std::optional<fs::path> find(const std::string& name);
  // Gives the number that had to stay, as others are using them.
  size_t clear();

 private:
  bool drop(const Entry& entry) const;

  fs::path root_;
  uint64_t limit_bytes_ = 0;
  std::vector<Descriptor> holds_;
};

}  // namespace shmlab
