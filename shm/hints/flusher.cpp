#include "shm/hints/flusher.hpp"

#include "shm/hints/checksum.hpp"

namespace shmlab {
namespace {

using namespace buffer_state;

constexpr Nanoseconds idle_nap = 100 * microsecond;

cpu::Access access_to_shared_page(const FlushStrategy& strategy) {
  return strategy.holds_hints_back ? cpu::Access::read : cpu::Access::racy_read;
}

cpu::Access access_to_source(const FlushStrategy& strategy) {
  return strategy.source == WriteSource::shared_page ? access_to_shared_page(strategy)
                                                     : cpu::Access::read;
}

}  // namespace

FlushPlan::FlushPlan(Layout& layout, const Settings& settings, const Segment& segment)
    : strategy(FlushStrategy::of(segment.part<BufferPages>())),
      flusher_count(settings[setting::flushers]),
      depth(strategy.source == WriteSource::private_copy ? 1 : settings[setting::io_depth]),
      device(layout.catalog(), settings),
      bounce_pool(
          layout,
          strategy.source == WriteSource::bounce_buffer ? settings[setting::bounce_buffers] : 0,
          segment.procs().count()),
      waits(layout.catalog().histogram(
          {"flush_wait_ns", Better::less, Unit::nanoseconds, "flush wait"},
          {statistic::p50, statistic::p99, statistic::max, statistic::mean})),
      waits_cut_short(layout.catalog().histogram({"flush_wait_cut_short"}, {})),
      private_copies(layout.array<HeapPage>(
          "PrivateCopy", strategy.source == WriteSource::private_copy ? flusher_count : 0)),
      scanners_left(layout.one<cpu::Atomic<uint32_t>>("ScannersLeft")),
      bytes_copied(layout.catalog().counter({"bytes_copied", Better::less, Unit::bytes})),
      idle(layout.catalog().wait_event("FlusherIdle")) {}

Flusher::Flusher(const HintTable& table, const FlushPlan& plan, BufferUser& user, uint32_t index)
    : table_(table),
      plan_(plan),
      strategy_(plan.strategy),
      user_(user),
      index_(index),
      next_block_(static_cast<uint32_t>(uint64_t{table.size.pages} * index / plan.flusher_count)),
      device_(table, plan.device, user.client, strategy_.checksums, access_to_source(strategy_),
              plan.depth) {}

bool Flusher::wanted() const { return user_.client.running() && plan_.scanners_left->peek() > 0; }

void Flusher::run(uint64_t checked_batches) {
  Client& client = user_.client;
  client.start();
  if (client.checking()) {
    for (uint64_t batch = 0; batch < checked_batches; ++batch) write_batch();
    return;
  }
  while (wanted()) {
    if (write_batch()) continue;
    const Wait wait(client, plan_.idle);
    cpu::sleep_for(idle_nap);
  }
}

// False if a whole lap found nothing to write.
bool Flusher::write_batch() {
  for (uint32_t seen = 0; seen < table_.size.pages && pages_.size() < plan_.depth; ++seen) {
    if (!add_to_batch(next_block_)) break;
    if (++next_block_ < table_.size.pages) continue;
    next_block_ = 0;
    if (!pages_.empty()) break;  // Rule 4 of README.md.
  }
  if (pages_.empty()) return false;
  device_.write(writes_);
  while (!pages_.empty()) {
    finish(pages_.back(), writes_.back());
    pages_.pop_back();
    writes_.pop_back();
  }
  return true;
}

// False if the page must wait for the next batch.
bool Flusher::add_to_batch(uint32_t block) {
  const BufferId buffer = table_.buffer(block);
  // Relaxed: a page that is missed now is seen on the next lap.
  const BufferState state = user_.descriptors.read_state(buffer, cpu::relaxed);
  if ((state & (dirty | io_in_progress)) != dirty) return true;
  user_.pin_and_unlock(buffer, user_.descriptors.lock(user_.client, buffer));
  PinnedPage page(user_, table_.pages, buffer);

  const Nanoseconds began_at = cpu::exact_now() + cpu::clock_cost();
  const Phase began = user_.client.phase().peek();
  HeapPage* source = take_source(page);
  if (source == nullptr) {
    user_.unpin(page.buffer);
    return false;
  }
  strategy_.lock(page, strategy_.mode);
  const bool started = strategy_.start_write(page);
  const Nanoseconds waited = cpu::now() - began_at;
  user_.client.record_wait(plan_.waits, waited, began);
  if (!wanted()) user_.client.record_wait(plan_.waits_cut_short, waited, began);

  if (started) {
    prepare(page, block, *source);
    pages_.push_back(page);
    writes_.push_back({block, source});
    return true;
  }
  strategy_.unlock(page);
  if (strategy_.source == WriteSource::bounce_buffer) {
    plan_.bounce_pool.give_back(user_.client, source);
  }
  user_.unpin(page.buffer);
  return true;
}

HeapPage* Flusher::take_source(const PinnedPage& page) const {
  if (strategy_.source == WriteSource::shared_page) return &page.contents();
  if (strategy_.source == WriteSource::private_copy) return &plan_.private_copies[index_];
  return pages_.empty() ? plan_.bounce_pool.take(user_.client)
                        : plan_.bounce_pool.try_take(user_.client);
}

void Flusher::prepare(PinnedPage& page, uint32_t block, HeapPage& source) const {
  HeapPage& shared = page.contents();
  user_.clear_just_dirtied(page.buffer);
  // Relaxed: the content lock keeps it still.
  table_.transactions.flush_wal(shared.lsn.load(cpu::relaxed));

  if (&source != &shared) {
    cpu::touch(&source, HeapPage::bytes, cpu::Access::write);
    cpu::touch(&shared, HeapPage::bytes, access_to_shared_page(strategy_));
    source = shared;
    user_.client.count(plan_.bytes_copied, HeapPage::bytes);
  }
  if (strategy_.checksums) {
    cpu::touch(&source, HeapPage::bytes, access_to_source(strategy_));
    const uint16_t checksum = page_checksum(source, block);
    cpu::account(checksum_ns);
    source.checksum.set(checksum);
  }
  if (strategy_.source == WriteSource::bounce_buffer) strategy_.unlock(page);
}

void Flusher::finish(PinnedPage& page, const PageWrite& write) const {
  ensure((user_.descriptors.peek_state(page.buffer) & setting_hints) == 0,
         "SETTING_HINTS was granted during a write");
  user_.finish_io(page.buffer, BufferUser::Io::write);
  if (strategy_.source == WriteSource::bounce_buffer) {
    plan_.bounce_pool.give_back(user_.client, write.source);
  } else {
    strategy_.unlock(page);
  }
  user_.unpin(page.buffer);
}

}  // namespace shmlab
