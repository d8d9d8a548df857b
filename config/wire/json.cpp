#include "config/wire/json.hpp"

#include <array>

namespace shmlab {

SettingValues values_of(const Settings& settings) {
  SettingValues values;
  for (const auto& [setting, value] : settings.values()) {
    const bool is_number = setting->type == Type::count || setting->type == Type::pages ||
                           setting->type == Type::percent || setting->type == Type::number;
    values[std::string(setting->name)] = is_number ? Scalar::of(value.real) : Scalar{value.text};
  }
  return values;
}

void transfer(Node& node, Engine& engine) { node.one_of(engine, engine_names); }

void transfer(Node& node, Settings& settings) {
  std::string workload(settings.has_workload() ? settings.workload().name : "");
  Engine engine = settings.engine();
  SettingValues values = values_of(settings);
  node.sparse("workload", workload);
  node.field("engine", engine);
  node.field("settings", values);
  if (!node.reading()) return;
  settings = Settings(workload.empty() ? nullptr : &workload_named(workload), engine);
  for (const auto& [name, value] : values) settings.set(setting_named(name), value.text);
}

static void transfer(Node& node, Better& value) {
  node.one_of(value, std::array{"neither", "more", "less"});
}

static void transfer(Node& node, Unit& value) {
  node.one_of(value, std::array{"count", "nanoseconds", "seconds", "bytes", "share", "percent"});
}

void transfer(Node& node, Metric& metric) {
  node.field("name", metric.name);
  node.field("unit", metric.unit);
  node.field("better", metric.better);
  node.sparse("heading", metric.heading);
  node.field("shows_progress", metric.shows_progress);
  node.sparse("is_total", metric.is_total);
}

void transfer(Node& node, Violation& violation) {
  node.field("kind", violation.kind);
  node.field("message", violation.message);
  node.sparse("replay", violation.replay);
  node.sparse("story", violation.story);
}

void transfer(Node& node, LockUse& lock) {
  node.field("name", lock.name);
  node.field("acquires", lock.acquires);
  node.field("contended", lock.contended);
  node.field("spins", lock.spins);
  node.field("sleeps", lock.sleeps);
  node.field("wait_ns", lock.wait_ns);
  node.field("spinlock_wait_ns", lock.spinlock_wait_ns);
}

static void transfer(Node& node, Explanation::Cost& cost) {
  node.field("name", cost.name);
  node.field("transfers", cost.transfers);
  node.field("failed_cas", cost.failed_cas);
  node.field("time_lost_ns", cost.time_lost_ns);
}

static void transfer(Node& node, Explanation::Line& line) {
  transfer(node, static_cast<Explanation::Cost&>(line));
  node.sparse("meaning", line.meaning);
  node.field("fields", line.fields);
  node.sparse("code", line.code);
  node.field("false_transfers", line.false_transfers);
  node.field("false_sharing", line.false_sharing);
}

static void transfer(Node& node, Explanation::Structure& structure) {
  transfer(node, static_cast<Explanation::Cost&>(structure));
  node.field("lines", structure.lines);
}

static void transfer(Node& node, Explanation::Shares& shares) {
  node.field("work", shares.work);
  node.field("transfers", shares.transfers);
  node.field("spinning", shares.spinning);
  node.field("sleeping", shares.sleeping);
  node.field("waiting_for_cpu", shares.waiting_for_cpu);
}

void transfer(Node& node, Explanation& explanation) {
  node.field("machine", explanation.machine);
  node.field("cpus", explanation.cpus);
  node.field("basis", explanation.basis);
  node.field("accuracy", explanation.accuracy);
  node.sparse("error", explanation.error);
  node.sparse("resolution", explanation.resolution);
  node.field("fitted_error_percent", explanation.fitted_error_percent);
  node.field("held_out_error_percent", explanation.held_out_error_percent);
  node.field("accesses", explanation.accesses);
  node.field("time_split", explanation.time_split);
  node.field("hottest_lines", explanation.hottest_lines);
  node.field("hottest_structures", explanation.hottest_structures);
}

static void transfer(Node& node, CheckReport::Search& value) {
  node.one_of(value, std::array{"pct", "exhaustive", "replay", "complete"});
}

static void transfer(Node& node, CheckReport::Proof::Outcome& value) {
  node.one_of(value, std::array{"proved", "failed", "out-of-budget", "schedule-too-long"});
}

static void transfer(Node& node, CheckReport::Proof& proof) {
  node.field("outcome", proof.outcome);
  node.field("clients", proof.clients);
  node.sparse("ops", proof.ops);
  node.field("schedules", proof.schedules);
  node.field("every_draw", proof.every_draw);
  node.field("omits", proof.omits);
}

static void transfer(Node& node, CheckReport::Barrier::Need& value) {
  node.one_of(value, std::array{"none-found", "no-effect", "needed", "not-needed"});
}

static void transfer(Node& node, CheckReport::Barrier& barrier) {
  node.field("source", barrier.source);
  node.field("operation", barrier.operation);
  node.field("order", barrier.order);
  node.field("verdict", barrier.verdict);
  node.field("schedules", barrier.schedules);
  node.sparse("violation", barrier.violation);
  node.sparse("enough", barrier.enough);
  node.sparse("enough_proved", barrier.enough_proved);
}

void transfer(Node& node, CheckReport& check) {
  node.field("search", check.search);
  node.field("schedules", check.schedules);
  node.field("steps", check.steps);
  node.field("complete", check.complete);
  node.field("proved", check.proved);
  node.sparse("proof", check.proof);
  node.field("totals", check.totals);
  node.sparse("barriers", check.barriers);
}

static void transfer(Node& node, Percentiles& percentiles) {
  node.field("p50", percentiles.p50);
  node.field("p99", percentiles.p99);
  node.field("p999", percentiles.p999);
  node.field("max", percentiles.max);
  node.field("mean", percentiles.mean);
}

static void transfer(Node& node, TimeShare::Kind& value) {
  node.one_of(value, std::array{"lock", "inner-spinlock", "event"});
}

void transfer(Node& node, TimeShare& share) {
  node.field("name", share.name);
  node.field("kind", share.kind);
  node.field("share", share.share);
}

void transfer(Node& node, Placement& placement) {
  node.field("bytes", placement.bytes);
  node.field("huge_page_bytes", placement.huge_page_bytes);
  node.field("bytes_by_node", placement.bytes_by_node);
}

static void transfer(Node& node, Settling& settling) {
  Scalar drift = Scalar::of(settling.drift);  // It may be negative.
  node.field("drift", drift);
  settling.drift = drift.number.value_or(0);
  node.field("drift_error", settling.drift_error);
  node.field("seconds_needed", settling.seconds_needed);
  node.field("shortfall", settling.shortfall);
  node.field("chose_its_length", settling.chose_its_length);
}

void transfer(Node& node, Trial& trial) {
  node.field("ops", trial.ops);
  node.field("seconds", trial.seconds);
  node.field("client_ops", trial.client_ops);
  node.field("latency_ns", trial.latency_ns);
  node.field("metrics", trial.metrics);
  node.field("declared", trial.declared);
  node.field("locks", trial.locks);
  node.field("waits_ns", trial.waits_ns);
  node.field("violations", trial.violations);
  node.field("warnings", trial.warnings);
  node.field("disturbance", trial.disturbance);
  node.field("client_time", trial.client_time);
  node.sparse("placement", trial.placement);
  node.sparse("settling", trial.settling);
  node.sparse("lists", trial.lists);
  node.sparse("prediction", trial.prediction);
  node.sparse("check", trial.check);
  node.sparse("timeline", trial.timeline);
}

}  // namespace shmlab
