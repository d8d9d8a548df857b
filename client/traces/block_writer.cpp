#include "client/traces/block_writer.hpp"

#include <fcntl.h>

#include <algorithm>

#include "client/native/host_files.hpp"

namespace shmlab {
namespace {

// Batches double up to this, which is half a millisecond of work for each thread started.
constexpr size_t batch_requests_max = 128 * 1024;
constexpr size_t batch_requests_min = 1024;

}  // namespace

BlockWriter::BlockWriter(const TraceLimits& limits)
    : limits_(limits),
      file_(checked(memfd_create("shmlab-trace", MFD_CLOEXEC | MFD_ALLOW_SEALING),
                    "create shared memory")),
      filling_(batch_requests_min) {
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

void BlockWriter::store(size_t count) {
  numbered_.resize(count);
  numbers_.assign({storing_.data(), count}, numbered_.data());
  append(numbered_.data(), count * sizeof(uint32_t));
}

void BlockWriter::hand_over() {
  // Stopping short of the end of memory gives a message, where the kernel would kill a process.
  constexpr uint64_t memory_check_requests = 32 * 1024 * 1024;
  if (request_count() / memory_check_requests > header_.request_count / memory_check_requests) {
    require_memory(memory_check_requests * sizeof(uint32_t), trace_name_ + " needs another");
  }
  if (stored_.valid()) stored_.get();
  check_limits(0, numbers_.count());
  header_.request_count += filling_count_;
  std::swap(filling_, storing_);
  stored_ = std::async(&BlockWriter::store, this, std::exchange(filling_count_, 0));
  filling_.resize(std::min(batch_requests_max, 2 * storing_.size()));
}

void BlockWriter::end_trace() {
  hand_over();
  stored_.get();
  check_limits(0, numbers_.count());
  header_.trace_page_count = numbers_.count();
}

size_t BlockWriter::preload(const std::vector<CachedPage>& pages) {
  std::vector<PageKey> keys(pages.size());
  std::ranges::transform(pages, keys.begin(), &CachedPage::key);
  numbered_.resize(pages.size());
  numbers_.assign(keys, numbered_.data());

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
