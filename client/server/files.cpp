#include "client/server/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <xxhash.h>

#include <fstream>
#include <sstream>

#include "config/base/text.hpp"

namespace shmlab {

std::string contents_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

void write_file(const fs::path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  checked(file << contents << std::flush ? 0 : -1, "write " + path.string());
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines = split_outside(text, '\n');
  std::erase(lines, "");
  return lines;
}

std::string digest_of(std::string_view contents) {
  return fmt::format("{:016x}", XXH3_64bits(contents.data(), contents.size()));
}

Descriptor lock_file(const fs::path& path, int operation) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  while (file && flock(file.get(), operation) != 0) {
    if (errno != EINTR) return {};
  }
  return file;
}

void mirror(const fs::path& from, const fs::path& to) {
  fs::create_directory(to, from);
  for (const fs::directory_entry& old : fs::directory_iterator(to)) {
    const fs::file_type type = fs::symlink_status(from / old.path().filename()).type();
    if (old.is_symlink() || type != old.status().type()) fs::remove_all(old);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    const fs::path copy = to / entry.path().filename();
    if (entry.is_symlink()) {
      fs::copy_symlink(entry, copy);
    } else if (entry.is_directory()) {
      mirror(entry, copy);
    } else if (const fs::file_time_type time = entry.last_write_time();
               !fs::exists(copy) || fs::last_write_time(copy) != time ||
               fs::file_size(copy) != entry.file_size()) {
      fs::copy_file(entry, copy, fs::copy_options::overwrite_existing);
      fs::last_write_time(copy, time);
    }
  }
}

uint64_t bytes_under(const fs::path& folder) {
  uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_symlink() && entry.is_regular_file()) total += entry.file_size();
  }
  return total;
}

}  // namespace shmlab
