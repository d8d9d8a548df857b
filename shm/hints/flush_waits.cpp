#include "shm/hints/flush_waits.hpp"

namespace shmlab {

FlushWaits::FlushWaits(Layout& layout, uint32_t flusher_count)
    : waits_(layout.array<Waits>(
          "FlushWaits", layout.strategies().engine() == Engine::checker ? 0 : flusher_count,
          Paging::sparse)) {}

void FlushWaits::end(const Client& client, uint32_t flusher, Began began, bool cut_short) const {
  const bool in_window =
      began.phase <= Phase::measuring && client.phase().peek() >= Phase::measuring;
  if (waits_.size() == 0 || !in_window) return;
  const Nanoseconds waited = std::max<Nanoseconds>(cpu::now() - began.time, 0);
  Waits& own = waits_[flusher];
  own.histogram.record(waited);
  own.total.add(waited);
  if (cut_short) own.cut_short.set(std::max(own.cut_short.get(), waited));
}

void FlushWaits::summarise(Trial& trial) const {
  const auto all = std::make_unique<Histogram>();
  double total = 0;
  Nanoseconds cut_short = 0;
  for (const Waits& waits : waits_) {
    all->merge(waits.histogram);
    total += static_cast<double>(waits.total.get());
    cut_short = std::max(cut_short, waits.cut_short.get());
  }
  const Percentiles percentiles = all->percentiles();
  if (percentiles.samples == 0) return;
  trial.metrics["flush_wait_ns_p50"] = percentiles.p50;
  trial.metrics["flush_wait_ns_p99"] = percentiles.p99;
  trial.metrics["flush_wait_ns_max"] = percentiles.max;
  trial.metrics["flush_wait_ns_mean"] = total / static_cast<double>(percentiles.samples);
  if (static_cast<double>(cut_short) > trial.seconds * second / 2) {
    trial.warnings.emplace_back(
        "a flusher waited for over half of the run and until its end, so its wait is a lower "
        "bound");
  }
}

}  // namespace shmlab
