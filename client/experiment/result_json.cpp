// A result as it is saved. Later releases must go on reading every field of format 1.
#include "client/experiment/result.hpp"

namespace shmlab {
namespace {

// An estimate is three fields, which are all null without one.
void transfer_estimate(Node& node, const char* key, std::optional<Estimate>& estimate) {
  std::optional<double> value = estimate ? std::optional(estimate->value) : std::nullopt;
  Estimate whole = estimate.value_or(Estimate{});
  node.field(key, value);
  node.field("low", whole.low);
  node.field("high", whole.high);
  if (!node.reading() || !value) return;
  estimate = whole.low && whole.high ? Estimate{*value, whole.low, whole.high} : Estimate{*value};
}

struct Throughput {
  std::optional<Estimate>& rate;
};

void transfer(Node& node, Throughput& throughput) {
  transfer_estimate(node, "median", throughput.rate);
}

}  // namespace

static void transfer(Node& node, HostInfo& host) {
  node.be_object();
  node.sparse("cpu", host.cpu);
  node.sparse("cpus", host.cpus);
  node.sparse("kernel", host.kernel);
  node.sparse("version", host.version);
  node.sparse("compiler", host.compiler);
  node.sparse("id", host.id);
}

static void transfer(Node& node, ScenarioInfo& scenario) {
  node.field("name", scenario.name);
  node.field("title", scenario.title);
  node.field("question", scenario.question);
  node.field("source", scenario.source);
}

static void transfer(Node& node, ExperimentInfo::Figure& figure) {
  node.field("label", figure.label);
  node.field("where", figure.where);
  node.field("value", figure.value);
}

static void transfer(Node& node, ExperimentInfo& experiment) {
  node.be_object();  // Even with no fields.
  node.sparse("title", experiment.title);
  node.sparse("note", experiment.note);
  node.sparse("rank", experiment.rank);
  node.sparse("columns", experiment.columns);
  node.sparse("published_unit", experiment.published_unit);
  node.sparse("published_on", experiment.published_on);
  node.sparse("published", experiment.published);
}

static void transfer(Node& node, WorkloadInfo& workload) {
  node.field("operation", workload.operation);
  node.field("columns", workload.columns);
  node.field("metrics", workload.metrics);
}

static void transfer(Node& node, Latency& latency) {
  for (const Latency::Level& level : Latency::levels()) node.field(level.name, latency.*level.time);
}

static void transfer(Node& node, Readings& readings) {
  node.field("latency_ns", readings.latency_ns);
  node.field("fairness", readings.fairness);
  node.field("metrics", readings.metrics);
}

static void transfer(Node& node, TrialReadings& trial) {
  node.field("ops", trial.ops);
  node.field("seconds", trial.seconds);
  node.sparse("disturbance", trial.disturbance);
  if (node.reading() || !trial.metrics.empty()) transfer(node, static_cast<Readings&>(trial));
  node.others(trial.others);
}

static void transfer(Node& node, Judgement::Outcome& outcome) {
  node.one_of(outcome, Judgement::outcome_names);
}

static void transfer(Node& node, Judgement::Reason& reason) {
  node.one_of(reason, Judgement::reason_names);
}

static void transfer(Node& node, Interval& interval) {
  node.field("low", interval.low);
  node.field("high", interval.high);
}

static void transfer(Node& node, Unsettled& unsettled) {
  node.field("cause", unsettled.cause);
  node.field("duration_needed", unsettled.duration_needed);
}

static void transfer(Node& node, Sizing::Source& source) {
  node.one_of(source, Sizing::source_names);
}

static void transfer(Node& node, Sizing& sizing) {
  node.field("source", sizing.source);
  node.sparse("requests", sizing.requests);
  node.sparse("distinct_pages", sizing.distinct_pages);
  node.field("exact", sizing.exact);
  node.sparse("read_seconds", sizing.read_seconds);
}

static void transfer(Node& node, Judgement& judgement) {
  node.field("metric", judgement.metric);
  transfer_estimate(node, "ratio", judgement.ratio);
  node.field("verdict", judgement.verdict);
  node.sparse("reason", judgement.reason);
}

static void transfer(Node& node, Verdict& verdict) {
  node.field("point", verdict.point);
  node.field("baseline", verdict.baseline);
  transfer(node, static_cast<Judgement&>(verdict));
}

static void transfer(Node& node, Change& change) {
  transfer(node, static_cast<Judgement&>(change));
  node.field("before", change.before);
}

static void transfer(Node& node, Point& point) {
  node.field("workload", point.workload);
  node.field("engine", point.engine);
  node.field("settings", point.settings);
  Throughput throughput = {point.throughput};
  node.field("throughput", throughput);
  transfer(node, static_cast<Readings&>(point));
  node.field("locks", point.locks);
  node.field("waits_ns", point.waits_ns);
  node.sparse("client_time", point.client_time);
  node.sparse("intervals", point.intervals);
  node.field("violations", point.violations);
  node.field("warnings", point.warnings);
  node.field("trials", point.trials);
  node.sparse("processes", point.processes);
  node.sparse("position", point.position);
  node.sparse("experiment", point.experiment);
  node.sparse("label", point.label);
  node.sparse("wrong", point.wrong);
  node.sparse("published", point.published);
  node.sparse("grouped_as", point.grouped_as);
  node.sparse("given_as_size", point.given_as_size);
  node.sparse("wrong_strategies", point.wrong_strategies);
  node.sparse("prediction", point.prediction);
  node.sparse("unsettled", point.unsettled);
  node.sparse("chose_its_length", point.chose_its_length);
  node.sparse("placement", point.placement);
  node.sparse("check", point.check);
  node.sparse("sizing", point.sizing);
  node.sparse("host", point.host);
  node.sparse("run", point.run);
  node.sparse("change", point.change);
  node.sparse("unjudged", point.unjudged);
  node.others(point.others);
}

static void transfer(Node& node, Result::Shards& shards) {
  node.field("numbers", shards.numbers);
  node.field("count", shards.count);
  node.field("of", shards.of);
}

static void transfer(Node& node, Result::Baseline& baseline) {
  node.field("file", baseline.file);
  node.field("compared", baseline.compared);
  node.field("regressions", baseline.regressions);
  node.field("vanished", baseline.vanished);
}

void transfer(Node& node, Result& result) {
  uint64_t format = Result::format;
  node.field("format", format);
  node.field("host", result.host);
  node.sparse("hosts", result.hosts);
  std::string only_command = result.commands.size() == 1 ? result.commands.front() : "";
  node.sparse("command", only_command);
  if (only_command.empty()) {
    node.sparse("commands", result.commands);
  } else {
    result.commands = {only_command};
  }
  node.sparse("scenario", result.scenario);
  node.sparse("shard", result.shard);
  node.sparse("missing_shards", result.missing_shards);
  node.field("experiments", result.experiments);
  node.field("workloads", result.workloads);
  node.field("points", result.points);
  node.field("verdicts", result.verdicts);
  node.sparse("warnings", result.warnings);
  node.sparse("baseline", result.baseline);
}

}  // namespace shmlab
