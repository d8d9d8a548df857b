#include "client/workloads/gather/plan.hpp"

#include "shm/registry/reader.hpp"

namespace shmlab {
namespace {

Queues::Plan queue_plan(const Settings& settings) {
  const bool reader_needs_flags =
      ReaderRegistry::visit(settings[setting::reader],
                            []<typename R>(std::type_identity<R>) { return R::needs_ready_flags; });
  return {.strategy = settings[setting::queue],
          .index_strategy = settings[setting::ring_index],
          .ring_bytes = static_cast<size_t>(settings[setting::ring]),
          .sender_count = settings[setting::clients],
          .ready_flags = reader_needs_flags && !settings[setting::merge]};
}

}  // namespace

GatherPlan::GatherPlan(const RunContext& context)
    : pace(context.pace),
      worker_count(context.settings[setting::clients]),
      reader(context.settings[setting::reader]),
      merge(context.settings[setting::merge]),
      project(context.settings[setting::project]),
      leader_scans(context.settings[setting::leader]),
      leader_think(context.settings[setting::leader_think]),
      limit(context.settings.value_or(setting::limit, UINT64_MAX)),
      tuples{.bytes_min = static_cast<size_t>(context.settings[setting::message].least),
             .bytes_max = static_cast<size_t>(context.settings[setting::message].most),
             .favour_small = context.settings.engine() == Engine::checker},
      queues(context.layout, queue_plan(context.settings)),
      sent(context.layout.array<Sent>("GatherSent", worker_count)),
      received(context.layout.array<Received>("GatherReceived", worker_count)),
      delays(context.layout.catalog().histogram(
          {"delay_ns", Better::less, Unit::nanoseconds, "delay"})),
      sent_count(context.layout.catalog().counter({"sent", Better::more})),
      message_count(context.layout.catalog().counter({"messages", Better::more})),
      byte_count(context.layout.catalog().counter({"bytes", Better::more, Unit::bytes})),
      leader_tuple_count(context.layout.catalog().counter({"leader_tuples"})),
      wait_for_tuples(context.layout.catalog().wait_event("ExecuteGather")) {
  // Rough times between tuples, as far as the settings tell. They choose only how to measure.
  constexpr Nanoseconds queue_ns = 20;
  const Nanoseconds least_ns = queue_ns + private_pass_ns(tuples.bytes_min);
  const Nanoseconds leader_ns = least_ns + leader_think + projection_time(tuples.bytes_min);
  const Nanoseconds workers_ns =
      std::max(pace.think / worker_count, static_cast<Nanoseconds>(pace.gap_ns));
  counted_at_workers = workers_ns > leader_ns && !context.settings.has(setting::limit);

  // Timing a tuple costs two clock readings and a cache miss, so we aim at one in 20 us. A stamp
  // must last until its tuple is read: that may be a full ring and a private quarter later.
  constexpr size_t stamps_max = 2048;
  const size_t in_flight_max = context.settings[setting::ring] * 2 / frame_bytes(tuples.bytes_min);
  const auto gap = static_cast<size_t>(20 * microsecond / std::max(leader_ns, workers_ns));
  constexpr size_t samples_min = 1000;  // Enough for a p99, if there are so many tuples.
  const size_t gap_max =
      std::max<size_t>(std::min(pace.ops_limit, limit / worker_count) / samples_min, 1);
  tuples.timed_gap = std::min(std::max(gap, in_flight_max / stamps_max + 1), gap_max);
  stamps_per_worker = in_flight_max / tuples.timed_gap + 4;
  Shape stamp_shape = {.bytes = stamps_per_worker * sizeof(Nanoseconds)};
  stamps = context.layout.records("GatherSentAt", stamp_shape.pad_to(cpu::apart_bytes),
                                  worker_count, Paging::sparse);
}

// An assumption, not a measurement: a call into the executor, then deforming and storing each
// column. We take a column to be 8 bytes, after the tuple's header.
Nanoseconds GatherPlan::projection_time(size_t tuple_bytes) const {
  constexpr Nanoseconds call_ns = 15;
  constexpr Nanoseconds column_ns = 5;
  constexpr int64_t header_bytes = 16;
  constexpr int64_t columns_max = 1600;  // As in PostgreSQL.
  if (!project) return 0;
  const int64_t columns = (static_cast<int64_t>(tuple_bytes) - header_bytes) / 8;
  return call_ns + column_ns * std::clamp<int64_t>(columns, 1, columns_max);
}

}  // namespace shmlab
