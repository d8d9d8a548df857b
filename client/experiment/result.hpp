// The result that docs/results.md describes. Every format is rendered from it, so a saved one gives
// the same report. Members are named as its JSON names them.
#pragma once

#include "client/experiment/statistics.hpp"
#include "config/wire/json.hpp"

namespace shmlab {

// A host's hiccups call for medians and ranks. The model has none, and only means add up.
double centre_of(std::vector<double> samples, Engine engine);
Estimate estimate_of(std::vector<double> samples, Engine engine);

struct HostInfo {
  std::string cpu;
  uint64_t cpus = 0;
  std::string kernel;
  std::string version;
  std::string compiler;
  std::string id;

  bool operator==(const HostInfo&) const = default;
};

struct ScenarioInfo {
  std::string name;
  std::string title;
  std::string question;
  std::string source;

  bool operator==(const ScenarioInfo&) const = default;
};

struct ExperimentInfo {
  struct Figure {
    std::string label;
    SettingValues where;
    Scalar value;

    bool operator==(const Figure&) const = default;
  };

  std::string title;
  std::string note;
  std::string rank;
  std::vector<std::string> columns;
  std::string published_unit;
  std::string published_on;
  std::vector<Figure> published;

  bool operator==(const ExperimentInfo&) const = default;
};

// What a workload declares, so that a build without it can still show its results.
struct WorkloadInfo {
  std::string operation;
  std::vector<std::string> columns;
  std::vector<Metric> metrics;

  static WorkloadInfo of(const WorkloadSpec& workload);  // Without the metrics.
  void declare(const std::vector<Metric>& more);
};

struct Latency {
  std::optional<double> p50;
  std::optional<double> p99;
  std::optional<double> p999;
  std::optional<double> max;
  std::optional<double> mean;

  struct Level {
    const char* name;
    std::optional<double> Latency::*time;
    std::optional<double> Percentiles::*source;
  };
  static constexpr std::array<Level, 5> levels() {
    return {{{"p50", &Latency::p50, &Percentiles::p50},
             {"p99", &Latency::p99, &Percentiles::p99},
             {"p999", &Latency::p999, &Percentiles::p999},
             {"max", &Latency::max, &Percentiles::max},
             {"mean", &Latency::mean, &Percentiles::mean}}};
  }
};

// What a point and each of its trials have in common. A point has their centre.
struct Readings {
  Latency latency_ns;
  std::optional<double> fairness;
  Figures metrics;
};

// The only trial of a point leaves its readings to the point.
struct TrialReadings : Readings {
  double ops = 0;
  double seconds = 0;
  std::string disturbance;
  OtherFields others;
};

// One point against another. A ratio above 1 is always the better.
struct Judgement {
  enum class Outcome : uint8_t { same, faster, slower };
  static constexpr std::array outcome_names = {"same", "faster", "slower"};

  // Why the verdict is "same".
  enum class Reason : uint8_t { no_difference, too_noisy, unresolved };
  static constexpr std::array reason_names = {"no difference", "too noisy",
                                              "finer than the model resolves"};

  std::string metric;
  std::optional<Estimate> ratio = {};  // None to or of zero.
  Outcome verdict = Outcome::same;
  std::optional<Reason> reason = {};

  const char* verdict_name() const { return outcome_names.at(static_cast<size_t>(verdict)); }
};

struct Verdict : Judgement {
  uint64_t point = 0;
  uint64_t baseline = 0;
};

struct Change : Judgement {
  double before = 0;
};

// A setting's value in the baseline, or none where the baseline lacks it.
using GroupedAs = std::map<std::string, std::optional<Scalar>>;

struct Interval {
  double low = 0;
  double high = 0;
};

// Why a prediction is not to be judged.
struct Unsettled {
  std::string cause;
  std::string duration_needed;  // A value for the setting.
};

// Of a point in a comparison that sizes a pool.
struct Sizing {
  enum class Source : uint8_t { requests, changes, snapshot };
  static constexpr std::array source_names = {"requests", "changes", "snapshot"};

  Source source = Source::snapshot;
  uint64_t requests = 0;
  uint64_t distinct_pages = 0;
  bool exact = false;  // Every trial would count the same misses.
  std::optional<double> read_seconds = {};
};

struct Point : Readings {
  std::string workload;
  Engine engine = Engine::native;
  SettingValues settings;
  std::optional<Estimate> throughput;
  std::vector<LockUse> locks;
  Figures waits_ns;
  std::optional<std::vector<TimeShare>> client_time;  // Largest first.
  std::map<std::string, Interval> intervals;          // By the name that --rank takes.
  Violations violations;
  std::vector<std::string> warnings;
  std::vector<TrialReadings> trials;

  std::optional<uint64_t> processes;
  std::optional<uint64_t> position;
  std::optional<uint64_t> experiment;
  std::string label;
  std::optional<Scalar> published;
  bool wrong = false;  // Its step may fail.
  GroupedAs grouped_as;
  std::vector<std::string> given_as_size;  // Settings that count pages.
  std::vector<std::string> wrong_strategies;

  std::optional<Explanation> prediction;
  std::optional<Unsettled> unsettled;
  bool chose_its_length = false;  // So its totals mean nothing beside another point's.
  std::optional<Placement> placement;
  std::optional<CheckReport> check;
  std::optional<Sizing> sizing;
  std::optional<uint64_t> host;
  std::optional<uint64_t> run;
  std::optional<Change> change;
  std::string unjudged;  // Why it can have no verdict. It is among the warnings too.
  OtherFields others;

  bool failed() const { return !violations.empty(); }
  bool is_known_wrong() const { return wrong || !wrong_strategies.empty(); }
  double seconds() const;  // The centre of its trials' lengths, or 0.
  std::optional<double> number(const Setting& setting) const;
  std::string text(const Setting& setting) const;  // "-" if it has none.
  std::string as_given(const std::string& name, const std::string& text) const;  // "1GB"
};

struct Result {
  static constexpr uint64_t format = 1;

  // Which parts of a comparison this holds.
  struct Shards {
    std::vector<uint64_t> numbers;
    uint64_t count = 0;
    std::string of;  // Tells one comparison from another.
  };

  struct Baseline {
    std::string file;
    uint64_t compared = 0;
    uint64_t regressions = 0;
    uint64_t vanished = 0;  // Its points that this result lacks.
  };

  HostInfo host;
  std::vector<HostInfo> hosts;  // Only if there are several.
  std::vector<std::string> commands;
  std::string rejudged_by;  // A `report` that has changed the question. It is not saved.
  std::optional<ScenarioInfo> scenario;
  std::optional<Shards> shard;
  std::vector<std::string> missing_shards;
  std::vector<ExperimentInfo> experiments;
  std::map<std::string, WorkloadInfo> workloads;
  std::vector<Point> points;
  std::optional<std::vector<Verdict>> verdicts;
  std::vector<std::string> warnings;
  std::optional<Baseline> baseline;

  const HostInfo& host_of(const Point& point) const {
    return point.host ? hosts.at(*point.host) : host;
  }
  const ExperimentInfo& experiment_of(const Point& point) const;  // A blank one if it has none.
  const WorkloadInfo& workload_of(const Point& point) const { return workloads.at(point.workload); }
};

void transfer(Node& node, Result& result);

}  // namespace shmlab
