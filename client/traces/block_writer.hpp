// Builds the block of config/files/page_input.hpp: first the requests, then the preloaded pages.
#pragma once

#include <string>
#include <vector>

#include "client/traces/load.hpp"
#include "client/traces/page_numbers.hpp"
#include "config/files/page_input.hpp"

namespace shmlab {

struct CachedPage {
  PageKey key;
  uint16_t usage_count;
  bool dirty;
};

class BlockWriter {
 public:
  explicit BlockWriter(const TraceLimits& limits);

  const TraceLimits& limits() const { return limits_; }

  void begin_trace(const std::string& name) { trace_name_ = name; }
  void add(PageKey request) {
    if (numbers_.add(request)) store_batch();
  }
  // Refuses at once a trace that is known to hold this many more requests, and at least this many
  // distinct pages, if reading on would only run into a limit.
  void expect(uint64_t more_requests, uint64_t distinct_pages) const;
  uint64_t request_count() const { return header_.request_count + numbers_.batch_count(); }
  void end_trace();
  uint64_t page_count();  // Distinct ones, so far.

  // Keeps the first of each page, and gives the number of repeats.
  size_t preload(const std::vector<CachedPage>& pages);

  Descriptor seal();

 private:
  void check_limits(uint64_t more_requests, uint64_t distinct_pages) const;
  void number_batch();
  void store_batch();
  void store_numbered();
  void append(const void* bytes, size_t size) const;

  const TraceLimits limits_;
  std::string trace_name_;
  Descriptor file_;
  PageInput::Header header_ = {};
  PageNumbers numbers_;
  std::vector<uint32_t> numbered_;  // Not yet written.
};

}  // namespace shmlab
