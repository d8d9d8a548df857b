// Every `checkpoint-interval`, writes each page that was dirty when the checkpoint began, in the
// order of their tags and spread over nine tenths of the interval.
#include <algorithm>

#include "client/workloads/pool/background.hpp"

namespace shmlab {
namespace {

using namespace buffer_state;
using MarkedBuffers = std::vector<std::pair<PageTag, BufferId>>;

MarkedBuffers mark_dirty_buffers(const Descriptors& descriptors, Client& client) {
  MarkedBuffers marked;
  for (BufferId buffer = 0; buffer < descriptors.size(); ++buffer) {
    const BufferState state = descriptors.lock(client, buffer);
    const PageTag tag = (state & dirty) != 0 ? descriptors.tag(buffer) : PageTag::none;
    descriptors.unlock(client, buffer, tag != PageTag::none ? state | checkpoint_needed : state);
    if (tag != PageTag::none) marked.emplace_back(tag, buffer);
  }
  std::ranges::sort(marked);
  return marked;
}

void checkpoint(BufferUser& user, Nanoseconds interval) {
  constexpr double completion_target = 0.9;
  const Nanoseconds nap = std::min(100 * millisecond, interval / 20);
  Client& client = user.client;
  const Nanoseconds began = cpu::now();
  const MarkedBuffers marked = mark_dirty_buffers(user.descriptors, client);
  for (size_t done = 0; done < marked.size(); ++done) {
    if (!client.running()) return;
    const BufferId buffer = marked[done].second;
    // Relaxed: a stale flag costs one header lock. Whoever else writes the page clears it.
    if ((user.descriptors.read_state(buffer, cpu::relaxed) & checkpoint_needed) != 0) {
      write_if_dirty(user, buffer, user.descriptors.lock(client, buffer), Writer::checkpointer);
    }
    const double progress = static_cast<double>(done + 1) / static_cast<double>(marked.size());
    const auto due = static_cast<Nanoseconds>(progress * completion_target * interval);
    if (!client.checking() && cpu::now() < began + due) client.sleep_until(cpu::now() + nap);
  }
  client.count(user.pool.statistics.checkpoints);
}

}  // namespace

void run_checkpointer(const Segment& segment, Client& client, const Process& /*process*/) {
  BufferUser user(segment.part<BufferPool>(), client, {});
  const Nanoseconds interval = segment.settings()[setting::checkpoint_interval];
  client.start();
  if (client.checking()) {
    checkpoint(user, interval);
    while (client.running()) rest(client, user.pool.statistics.background_idle);
    return;
  }
  for (Nanoseconds due = cpu::now() + interval; client.sleep_until(due);) {
    due = cpu::now() + interval;
    checkpoint(user, interval);
  }
}

}  // namespace shmlab
