#include "client/traces/block_writer.hpp"

#include <fcntl.h>

#include "client/native/host_files.hpp"
#include "config/base/units.hpp"

namespace shmlab {

BlockWriter::BlockWriter(const TraceLimits& limits)
    : limits_(limits),
      file_(checked(memfd_create("shmlab-trace", MFD_CLOEXEC | MFD_ALLOW_SEALING),
                    "create shared memory")) {
  append(&header_, sizeof header_);
}

void BlockWriter::append(const void* bytes, size_t size) const {
  for (size_t done = 0; done < size;) {
    done += static_cast<size_t>(
        checked(write(file_.get(), static_cast<const char*>(bytes) + done, size - done),
                "store the trace in shared memory"));
  }
}

void BlockWriter::check_limits(uint64_t more_requests, uint64_t distinct_pages) const {
  if (more_requests > limits_.requests || request_count() + more_requests > limits_.requests) {
    throw UserError("{}: the trace has more than the limit of {} requests", trace_name_,
                    limits_.requests);
  }
  if (distinct_pages > limits_.pages) {
    throw UserError("{}: the trace has more than the limit of {} distinct pages", trace_name_,
                    limits_.pages);
  }
}

void BlockWriter::expect(uint64_t more_requests, uint64_t distinct_pages) const {
  check_limits(more_requests, distinct_pages);
  const uint64_t bytes =
      more_requests * sizeof(uint32_t) + distinct_pages * PageNumbers::bytes_per_page_min;
  if (bytes >= 64 * megabyte) require_memory(bytes, trace_name_ + " needs at least");
}

void BlockWriter::number_batch() {
  const size_t start = numbered_.size();
  numbered_.resize(start + numbers_.batch_count());
  numbers_.number_batch(numbered_.data() + start);
}

void BlockWriter::store_batch() {
  constexpr size_t write_requests = 32 * 1024;
  header_.request_count += numbers_.batch_count();
  number_batch();
  check_limits(0, numbers_.count());
  if (numbered_.size() >= write_requests) store_numbered();
}

void BlockWriter::store_numbered() {
  append(numbered_.data(), numbered_.size() * sizeof(uint32_t));
  numbered_.clear();
  // Stopping short of the end of memory gives a message, where the kernel would kill a process.
  constexpr uint64_t check_requests = 32 * 1024 * 1024;
  if (request_count() > 0 && request_count() % check_requests == 0) {
    require_memory(check_requests * sizeof(uint32_t), trace_name_ + " needs another");
  }
}

uint64_t BlockWriter::page_count() {
  store_batch();
  return numbers_.count();
}

void BlockWriter::end_trace() {
  store_batch();
  store_numbered();
  header_.trace_page_count = numbers_.count();
}

size_t BlockWriter::preload(const std::vector<CachedPage>& pages) {
  for (const CachedPage& page : pages) {
    if (numbers_.add(page.key)) number_batch();
  }
  number_batch();

  std::vector<bool> seen(numbers_.count());
  std::vector<PageInput::Preloaded> preloaded;
  preloaded.reserve(pages.size());
  for (size_t i = 0; i < pages.size(); ++i) {
    if (seen[numbered_[i]]) continue;
    seen[numbered_[i]] = true;
    preloaded.push_back({numbered_[i], pages[i].usage_count, pages[i].dirty});
  }
  append(preloaded.data(), preloaded.size() * sizeof(PageInput::Preloaded));
  header_.preload_count = preloaded.size();
  return pages.size() - preloaded.size();
}

Descriptor BlockWriter::seal() {
  header_.page_count = numbers_.count();
  checked(pwrite(file_.get(), &header_, sizeof header_, 0), "store the trace in shared memory");
  checked(fcntl(file_.get(), F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_WRITE | F_SEAL_SEAL),
          "seal the trace");
  return std::move(file_);
}

}  // namespace shmlab
