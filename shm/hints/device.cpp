#include "shm/hints/device.hpp"

#include "shm/hints/checksum.hpp"
#include "shm/stats/io_time.hpp"

namespace shmlab {

Device::Plan::Plan(Catalog& catalog, const Settings& settings)
    : write_time(settings.value_or(setting::write_time, 0)),
      pages_written(catalog.counter({"pages_written", Better::more})),
      changed_in_flight(catalog.counter({"pages_changed_in_flight", Better::less})),
      torn_pages(catalog.counter({"torn_pages", Better::less})),
      writes_in_flight(catalog.maximum({"writes_in_flight_max"})) {}

Device::Device(const HintTable& table, const Plan& plan, Client& client, bool checksums,
               cpu::Access access, uint32_t depth)
    : table_(table),
      plan_(plan),
      client_(client),
      checksums_(checksums),
      access_(access),
      at_start_(depth) {}

void Device::write(std::span<const PageWrite> writes) {
  client_.raise(plan_.writes_in_flight, writes.size());
  for (size_t index = 0; index < writes.size(); ++index) at_start_[index] = *writes[index].source;
  const Lsn flushed_at_start = table_.transactions.flushed().peek();
  transfer(writes);
  for (size_t index = 0; index < writes.size(); ++index) {
    const uint32_t block = writes[index].block;
    verify(writes[index], at_start_[index]);
    // A hint that lands in mid-write may rest on a later flush.
    const bool may_change = access_ == cpu::Access::racy_read;
    audit_page(table_.stored(block), block, table_.size.rows,
               may_change ? table_.transactions.flushed().peek() : flushed_at_start);
  }
  client_.count(plan_.pages_written, writes.size());
}

// The first piece is read at once and the last at the very end. More pieces would only add sleeps.
void Device::transfer(std::span<const PageWrite> writes) {
  constexpr Nanoseconds pieces = 4;
  constexpr size_t piece_bytes = HeapPage::bytes / pieces;
  const Nanoseconds began = cpu::now();
  for (Nanoseconds piece = 0; piece < pieces; ++piece) {
    // Once the run is over, a slow device must not hold up its end.
    if (piece > 0 && plan_.write_time > 0 && client_.running()) {
      const Nanoseconds left = began + plan_.write_time * piece / (pieces - 1) - cpu::now();
      if (left > 0) spend_io_time(client_, table_.pages.pool.statistics.write, left);
    }
    const size_t offset = static_cast<size_t>(piece) * piece_bytes;
    for (const PageWrite& write : writes) {
      const std::byte* from = reinterpret_cast<const std::byte*>(write.source) + offset;
      cpu::touch(from, piece_bytes, access_);
      std::memcpy(reinterpret_cast<std::byte*>(&table_.stored(write.block)) + offset, from,
                  piece_bytes);
    }
  }
}

void Device::verify(const PageWrite& write, const HeapPage& at_start) const {
  const HeapPage& stored = table_.stored(write.block);
  const bool changed = std::memcmp(&stored, &at_start, HeapPage::bytes) != 0 ||
                       std::memcmp(write.source, &at_start, HeapPage::bytes) != 0;
  if (changed) {
    client_.count(plan_.changed_in_flight);
    if (!same_but_for_hints(stored, at_start)) {
      fail("torn-page", "page {} was updated while it was being written", write.block);
    }
  }
  if (!checksums_) return;

  const uint16_t actual = page_checksum(stored, write.block);
  if (actual != stored.checksum.peek()) {
    client_.count(plan_.torn_pages);
    client_.report_violation(
        "torn-page", fmt::format("page {} is torn: it was stored with checksum {:#06x}, but a hint "
                                 "landed in mid-write and its bytes give {:#06x}",
                                 write.block, stored.checksum.peek(), actual));
  } else if (std::memcmp(&stored, &at_start, HeapPage::bytes) != 0) {
    client_.count(plan_.torn_pages);
    client_.report_violation(
        "torn-page",
        fmt::format("page {} is torn, though its checksum happens to match", write.block));
  } else if (changed && access_ != cpu::Access::racy_read) {
    client_.report_violation(
        "changed-in-flight",
        fmt::format("page {} changed before its write had ended", write.block));
  }
}

}  // namespace shmlab
