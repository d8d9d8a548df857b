#include "daemon/server/tally.hpp"

#include <charconv>

#include "client/harness/general_metrics.hpp"

namespace shmlab::sim {

// "CLIENT TRANSACTION LATENCY SCRIPT SECONDS MICROSECONDS", with a word for a failure's latency.
std::optional<LoggedTransaction> LoggedTransaction::parse(std::string_view line) {
  std::array<std::optional<int64_t>, 6> fields;
  for (std::optional<int64_t>& field : fields) {
    const size_t end = std::min(line.find(' '), line.size());
    int64_t value = 0;
    if (std::from_chars(line.data(), line.data() + end, value).ec == std::errc()) field = value;
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  if (!fields[0] || !fields[4] || !fields[5]) return {};
  return LoggedTransaction{static_cast<uint32_t>(*fields[0]),
                           fields[2] ? std::optional(*fields[2] * microsecond) : std::nullopt,
                           *fields[4] * second + *fields[5] * microsecond};
}

void Tally::add(uint32_t client, std::optional<Nanoseconds> latency) {
  if (!latency) return void(++failures_);
  ++ops_;
  ++client_ops_.at(client);
  latencies_->record(*latency);
}

Trial Tally::trial(Nanoseconds window) const {
  Trial trial = {.ops = ops_,
                 .seconds = static_cast<double>(window) / second,
                 .client_ops = client_ops_,
                 .latency_ns = latencies_->percentiles(),
                 .metrics = {{ops_metric.name, static_cast<double>(ops_)}}};
  // Transactions at the edges count in full, so long ones would swell the mean.
  if (trial.latency_ns.max > static_cast<double>(window) / 10) trial.latency_ns.mean.reset();
  if (failures_ > 0) {
    trial.warnings.emplace_back(
        "some transactions failed by a deadlock or a serialization error, and are not counted");
  }
  return trial;
}

}  // namespace shmlab::sim
