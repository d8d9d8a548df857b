// Reads the files of `trace` and `preload` into the block that config/files/page_input.hpp
// describes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/base/descriptor.hpp"

namespace shmlab {

struct TraceFacts {
  uint64_t requests = 0;
  uint64_t pages = 0;         // Distinct ones.
  bool changes_only = false;  // It comes from WAL, which holds no reads.
};

struct PageInputFile {
  Descriptor file;                 // A sealed memfd; none if the point names neither file.
  std::vector<std::string> notes;  // Warnings for the result.
  std::optional<TraceFacts> trace;
};

struct TraceLimits {
  uint64_t requests = 4'000'000'000;
  uint64_t pages = 1'000'000'000;  // Distinct ones.
  uint64_t preloaded = 1 << 28;    // A pool of 2 TB.

  auto operator<=>(const TraceLimits&) const = default;
};

// The values of `trace`, the `trace-...` settings and `preload`.
struct PageSources {
  std::string trace;
  std::string column;
  std::string size_column;
  uint64_t unit_bytes = 1;
  std::string format = "auto";
  std::string preload;
  TraceLimits limits;

  auto operator<=>(const PageSources&) const = default;
};

// Standard input can be read only once, so keep the result for all the points that have the same
// sources. Throws UserError.
PageInputFile load_page_input(const PageSources& sources);

}  // namespace shmlab
