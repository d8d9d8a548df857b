// Small things that building and running a server do with files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "config/base/descriptor.hpp"

namespace shmlab {

namespace fs = std::filesystem;

std::string contents_of(const fs::path& path);  // Empty if there is no such file.
void write_file(const fs::path& path, std::string_view contents);
std::vector<std::string> lines_of(std::string_view text);  // Without the empty ones.

// A name for these contents: 16 hexadecimal digits.
std::string digest_of(std::string_view contents);

// Holds a flock() on a file or folder. It is empty if that is missing, or with LOCK_NB is busy.
Descriptor lock_file(const fs::path& path, int operation);

// Makes `to` a copy of `from`, with the same modification times. A file that has its size and time
// already is left alone.
void mirror(const fs::path& from, const fs::path& to);
uint64_t bytes_under(const fs::path& folder);

}  // namespace shmlab
