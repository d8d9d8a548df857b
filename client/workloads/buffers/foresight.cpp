#include "client/workloads/buffers/foresight.hpp"

#include <bit>
#include <utility>

#include "shm/buffers/settings.hpp"

namespace shmlab {
namespace {

constexpr uint32_t never = UINT32_MAX;  // Above the limit on requests.

// A set of positions in a trace: a bit for each, and above every 64 bits, one for whether any is
// set.
class Positions {
 public:
  explicit Positions(size_t count) {
    do {
      count = (count + 63) / 64;
      levels_.emplace_back(count);
    } while (count > 1);
  }

  bool contains(size_t position) const { return (levels_[0][position / 64] & bit(position)) != 0; }

  void insert(size_t position) {
    for (std::vector<uint64_t>& level : levels_) {
      level[position / 64] |= bit(position);
      position /= 64;
    }
  }

  void erase(size_t position) {
    for (std::vector<uint64_t>& level : levels_) {
      if ((level[position / 64] &= ~bit(position)) != 0) return;
      position /= 64;
    }
  }

  size_t last() const {
    size_t position = 0;
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      position = position * 64 + static_cast<size_t>(63 - std::countl_zero((*level)[position]));
    }
    return position;
  }

 private:
  static uint64_t bit(size_t position) { return uint64_t{1} << position % 64; }

  std::vector<std::vector<uint64_t>> levels_;
};

}  // namespace

std::vector<BufferId> foreseen_victims(const Settings& settings, const PageInput& input) {
  if (!settings.is(setting::policy, "optimal")) return {};
  const uint32_t buffer_count = settings[setting::buffers];
  const std::span<const uint32_t> requests = input.requests;
  std::vector<uint32_t> first_request(input.page_count, never);
  std::vector<uint32_t> next_request(requests.size());
  for (size_t at = requests.size(); at-- > 0;) {
    next_request[at] = std::exchange(first_request[requests[at]], static_cast<uint32_t>(at));
  }

  Positions awaited(requests.size());  // The next request of each page in the pool.
  std::vector<BufferId> done_with;     // The buffers of the pages that have none.
  std::vector<BufferId> buffer_of(input.page_count);
  const auto keep = [&](uint32_t page, uint32_t until) {
    until == never ? done_with.push_back(buffer_of[page]) : awaited.insert(until);
  };
  BufferId used = 0;
  for (const PageInput::Preloaded& loaded : input.preload) {
    buffer_of[loaded.page] = used++;
    keep(loaded.page, first_request[loaded.page]);
  }
  const auto take_buffer = [&] {
    if (used < buffer_count) return used++;
    if (!done_with.empty()) {
      const BufferId buffer = done_with.back();
      done_with.pop_back();
      return buffer;
    }
    const size_t furthest = awaited.last();
    awaited.erase(furthest);
    return buffer_of[requests[furthest]];
  };

  std::vector<BufferId> victims;
  for (size_t at = 0; at < requests.size(); ++at) {
    if (awaited.contains(at)) {
      awaited.erase(at);
    } else {
      buffer_of[requests[at]] = victims.emplace_back(take_buffer());
    }
    keep(requests[at], next_request[at]);
  }
  return victims;
}

}  // namespace shmlab
