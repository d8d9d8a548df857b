#include "client/server/cache.hpp"

#include <sys/file.h>

#include <algorithm>

#include "client/server/notice.hpp"
#include "config/base/text.hpp"
#include "config/base/units.hpp"

namespace shmlab {
namespace {

std::string variable(const char* name) {
  const char* const value = getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Cache::Cache() {
  if (variable("XDG_CACHE_HOME").empty() && variable("HOME").empty()) {
    throw UserError("set HOME or XDG_CACHE_HOME, so that builds have a place to be kept");
  }
  const fs::path home = variable("XDG_CACHE_HOME");
  root_ = fs::weakly_canonical(
      fs::absolute((home.empty() ? fs::path(variable("HOME")) / ".cache" : home) / "shmlab"));
  try {
    const std::string limit = variable("SHMLAB_CACHE_LIMIT");
    limit_bytes_ = parse_size(limit.empty() ? "20GB" : limit);
  } catch (const UserError& error) {
    throw UserError("SHMLAB_CACHE_LIMIT: {}", error.what());
  }
}

std::vector<Cache::Entry> Cache::entries() const {
  std::vector<Entry> all;
  std::error_code error;
  for (const fs::path& folder : fs::directory_iterator(root_ / "entries", error)) {
    const fs::file_time_type used_at = fs::last_write_time(folder / "about", error);
    const uint64_t bytes = std::strtoull(contents_of(folder / "bytes").c_str(), nullptr, 10);
    if (!error) all.push_back({folder, contents_of(folder / "about"), bytes, used_at});
  }
  std::ranges::sort(all, std::greater{}, &Entry::used_at);
  return all;
}

std::optional<fs::path> Cache::find(const std::string& name) {
  const fs::path path = root_ / "entries" / name;
  Descriptor hold = lock_file(path, LOCK_SH);
  std::error_code missing;  // Also if it was dropped while we waited.
  fs::last_write_time(path / "about", fs::file_time_type::clock::now(), missing);
  if (!hold || missing) return {};
  holds_.push_back(std::move(hold));
  return path;
}

bool Cache::drop(const Entry& entry) const {
  const Descriptor alone = lock_file(entry.path, LOCK_EX | LOCK_NB);
  if (!alone) return false;
  fs::remove_all(root_ / "dropped");
  fs::rename(entry.path, root_ / "dropped");
  fs::remove_all(root_ / "dropped");
  return true;
}

size_t Cache::clear() {
  const Workshop workshop(*this);
  for (const char* leftover : {"dropped", "build.log"}) fs::remove_all(root_ / leftover);
  return std::ranges::count_if(entries(), [&](const Entry& entry) { return !drop(entry); });
}

Cache::Workshop::Workshop(Cache& cache) : cache_(cache), path_(cache.root_ / "workshop") {
  fs::create_directories(cache.root_ / "entries");
  lock_ = lock_file(cache.root_, LOCK_EX | LOCK_NB);
  if (!lock_) {
    const Notice notice("waiting for another shmlab that is adding to " + cache.root_.string());
    lock_ = lock_file(cache.root_, LOCK_EX);
  }
  checked(lock_.get(), "lock " + cache.root_.string());
  fs::remove_all(path_);
  fs::create_directory(path_);
}

Cache::Workshop::~Workshop() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Cache::Workshop::publish(const std::string& name, const std::string& about) {
  write_file(path_ / "bytes", std::to_string(bytes_under(path_)));
  write_file(path_ / "about", about);
  fs::path entry = cache_.root_ / "entries" / name;
  fs::remove_all(entry);
  fs::rename(path_, entry);
  cache_.find(name);
  std::vector<Entry> entries = cache_.entries();
  uint64_t total = 0;
  for (const Entry& each : entries) total += each.bytes;
  for (; total > cache_.limit_bytes_ && !entries.empty(); entries.pop_back()) {
    if (cache_.drop(entries.back())) total -= entries.back().bytes;
  }
  return entry;
}

}  // namespace shmlab
