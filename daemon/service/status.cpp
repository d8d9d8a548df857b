// The reply to `status`. Counts are totals since each process began; `top` takes differences.
#include <nlohmann/json.hpp>

#include "daemon/service/supervisor.hpp"
#include "shm/stats/activity.hpp"

// Weak, because a sanitizer build has a heap of its own.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old_value, size_t* old_size,
                                     void* new_value, size_t new_size);

namespace shmlab {
namespace {

Json heap_status() {
  uint64_t allocated = 0;
  size_t size = sizeof(allocated);
  if (mallctl == nullptr || mallctl("thread.allocated", &allocated, &size, nullptr, 0) != 0) {
    return {{"allocator", "system"}};
  }
  return {{"allocator", "jemalloc"}, {"allocated_bytes", allocated}};
}

Json processes_status(const std::vector<Child>& children, const Catalog& catalog) {
  Json list = Json::array();
  for (const Child& child : children) {
    if (child.gone()) continue;
    const Activity activity = Activity::of(child.stats(), catalog);
    Json holds = Json::array();
    for (const Activity::Lock& lock : activity.held) holds.push_back(lock.text());
    list.push_back({{"name", child.process().name()},
                    {"pid", child.pid()},
                    {"ops", child.stats().ops.get()},
                    {"wait_event", activity.waiting_for ? activity.waiting_for->event : ""},
                    {"wait_mode", activity.waiting_for ? name_of(activity.waiting_for->mode) : ""},
                    {"holds", std::move(holds)}});
  }
  return list;
}

// The processes, and the totals of their operations, counters and waits.
Json group_status(const std::vector<Child>& children, const Catalog& catalog, Nanoseconds now) {
  Sample sample(catalog, now);
  for (const Child& child : children) sample.add(child.stats());
  uint64_t ops = 0;
  for (const uint64_t each : sample.ops) ops += each;
  Json metrics = Json::object();
  for (size_t id = 0; id < sample.counters.size(); ++id) {
    if (sample.counters[id] != 0) metrics[catalog.counters()[id].name] = sample.counters[id];
  }
  Json locks = Json::array();
  for (size_t id = 0; id < sample.events.size(); ++id) {
    const LockUse use = sample.events[id].since({}, catalog.events()[id].name);
    if (use.acquires != 0) locks.push_back(use);
  }
  return {{"ops", ops},
          {"metrics", std::move(metrics)},
          {"locks", std::move(locks)},
          {"processes", processes_status(children, catalog)}};
}

double in_seconds(Nanoseconds time) { return static_cast<double>(time) / second; }

}  // namespace

Json Supervisor::status() const {
  constexpr std::array phase_names = {"starting", "warming-up", "measuring", "stopping"};
  const Nanoseconds now = cpu::now();
  Json runs = Json::array();
  for (const auto& [id, run] : runs_) {
    const Settings& point = run.run().settings();
    Json entry = {{"id", id},
                  {"workload", point.workload().name},
                  {"clients", point.count("clients")},
                  {"pid", run.parent()},
                  {"phase", phase_names.at(static_cast<size_t>(run.phase()))},
                  {"seconds", in_seconds(run.age(now))},
                  {"settings", values_to_json(point)}};
    entry.update(group_status(run.children(), run.run().catalog(), now));
    runs.push_back(std::move(entry));
  }
  const bool mapped = segment_ && !needs_reset_;
  return {{"pid", getpid()},
          {"version", SHMLAB_VERSION},
          {"uptime_seconds", in_seconds(now)},
          {"settings", values_to_json(settings_)},
          {"segment_bytes", mapped ? memory_->bytes() : 0},
          {"heap", heap_status()},
          {"runs_started", last_id_},
          {"resets", reset_count_},
          {"figures", mapped ? segment_->describe() : Figures{}},
          {"runs", std::move(runs)},
          {"background", group_status(background_, mapped ? segment_->catalog() : Catalog{}, now)}};
}

}  // namespace shmlab
