#include "client/harness/pacer.hpp"

#include <algorithm>

namespace shmlab {
namespace {

// A sample costs some 100 ns, so this keeps sampling to half a percent.
constexpr double sample_period_ns = 20 * microsecond;
constexpr double sample_gap_max = 8192;

}  // namespace

Pacer::Pacer(Client& client, const Pace& pace, uint32_t client_index, cpu::Observed<uint64_t>& ops)
    : phase_(client.phase()),
      ops_(ops),
      pace_(pace),
      client_(client),
      client_index_(client_index),
      sample_random_(client.delay_random.next()) {
  client.start();
  last_sample_ended_ = cpu::now();
}

bool Pacer::next_slowly() {
  if (sample_began_ != not_sampling) end_sample();
  if (in_operation_) ops_.add(1);
  const uint64_t done = ops_.get();

  phase_seen_ = phase_.peek();
  if (phase_seen_ == Phase::measuring && ops_end_ == UINT64_MAX && pace_.ops_limit != UINT64_MAX) {
    ops_end_ = done + pace_.ops_limit;
  }
  if (in_operation_ && done < ops_end_ && client_.running()) cpu::compute(pace_.think);
  in_operation_ = done < ops_end_ && client_.running() && (pace_.gap_ns == 0 || wait_until_due());
  if (!in_operation_) {
    if (pace_.gap_ns != 0 && done < ops_end_) record_backlog();
    countdown_ = 1;
    return false;
  }

  const bool sampled = pace_.gap_ns != 0 || done >= next_sampled_op_;
  countdown_ = sampled ? 1 : std::min(next_sampled_op_, ops_end_) - done;
  sample_began_in_ = std::min(client_.phase().peek(), Phase::measuring);
  sample_counts_ = true;
  if (sampled && pace_.gap_ns == 0) sample_began_ = cpu::exact_now() + cpu::clock_cost();
  return true;
}

// Latency counts from when the operation was due, so that a stall also delays those behind it.
bool Pacer::wait_until_due() {
  sample_began_ = due_at(ops_.get());
  if (client_.sleep_until(sample_began_)) return true;
  sample_began_ = not_sampling;
  return false;
}

Nanoseconds Pacer::due_at(uint64_t op) const {
  const auto turn = static_cast<double>(op * pace_.client_count + client_index_);
  return pace_.started_at->get() + static_cast<Nanoseconds>((turn + 0.5) * pace_.gap_ns);
}

// Operations that were due before the end, and never began, have waited longest of all.
void Pacer::record_backlog() {
  constexpr uint64_t samples_max = 10'000;
  const Nanoseconds overdue = pace_.stopped_at->get() - due_at(ops_.get());
  if (overdue <= 0) return;
  const auto behind =
      static_cast<uint64_t>(static_cast<double>(overdue) / pace_.gap_ns / pace_.client_count) + 1;
  const uint64_t count = std::min(behind, ops_end_ - ops_.get());
  const uint64_t stride = (count + samples_max - 1) / samples_max;
  const Nanoseconds now = cpu::now();
  for (uint64_t op = 0; op < count; op += stride) {
    client_.record_wait(pace_.latency, now - due_at(ops_.get() + op), Phase::measuring, stride);
  }
}

void Pacer::end_sample() {
  const Nanoseconds now = cpu::exact_now();
  if (sample_counts_)
    client_.record_wait(pace_.latency, now - sample_began_, sample_began_in_, sample_weight_);
  sample_began_ = not_sampling;
  if (pace_.gap_ns != 0 || pace_.times_every_operation) return;

  const double op_ns =
      static_cast<double>(now - last_sample_ended_) / static_cast<double>(sample_weight_);
  // One long wait must not make the samples that follow it dense, hence the cap.
  op_ns_typical_ = op_ns_typical_ == 0
                       ? op_ns
                       : 0.75 * op_ns_typical_ + 0.25 * std::min(op_ns, 2 * op_ns_typical_);
  last_sample_ended_ = now;
  // The sample stands for the operations since the last one, so slow spells get no extra say.
  sample_weight_ = draw_sample_gap();
  next_sampled_op_ = ops_.get() + sample_weight_;
}

uint64_t Pacer::draw_sample_gap() {
  const double mean =
      std::clamp(sample_period_ns / std::max(op_ns_typical_, 1.0), 1.0, sample_gap_max);
  return 1 + sample_random_.below(2 * static_cast<uint64_t>(mean) - 1);
}

}  // namespace shmlab
