#include "client/experiment/quantity.hpp"

#include "client/harness/general_metrics.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

std::string words_for(const Metric& metric) {
  std::string words = metric.heading.empty() ? metric.name : metric.heading;
  std::ranges::replace(words, '_', ' ');
  return words;
}

const Metric* declared_in(const WorkloadInfo& workload, const std::string& name) {
  for (const Metric& metric : workload.metrics) {
    if (Quantity::canonical(metric.name) == name) return &metric;
  }
  return nullptr;
}

}  // namespace

std::string Quantity::canonical(std::string_view name) {
  std::string text = lower_case(name);
  std::ranges::replace(text, '-', '_');
  return text;
}

Quantity::Term Quantity::term_named(const std::string& name, const Result& result,
                                    const Point& point) {
  using Kind = Term::Kind;
  if (name == "throughput") return {Kind::throughput, {name, Better::more}};
  if (name == "fairness") return {Kind::fairness, {name, Better::more}};
  if (name == "s") return {Kind::seconds, {name, Better::neither, Unit::seconds, "second"}};
  if (name == "op") return {Kind::metric, {ops_metric.name, ops_metric.better, Unit::count, name}};
  if (name == "cpu") return {Kind::metric, cpu_metric};
  for (const Latency::Level& level : Latency::levels()) {
    if (name != level.name) continue;
    return {Kind::latency, {name, Better::less, Unit::nanoseconds, name + " latency"}, level.time};
  }
  if (const Metric* own = declared_in(result.workload_of(point), name)) return {Kind::metric, *own};
  for (const auto& [other, workload] : result.workloads) {
    if (const Metric* metric = declared_in(workload, name)) return {Kind::metric, *metric};
  }
  return {Kind::metric, {name}, nullptr, !point.metrics.contains(name)};
}

Quantity::Quantity(std::string_view name, const Result& result, const Point& point)
    : name_(lower_case(trim(name))) {
  const std::string spelt = name_ == "cpu" ? "cpu/op" : canonical(name_);
  const size_t slash = spelt.find('/');
  top_ = term_named(spelt.substr(0, slash), result, point);
  if (slash != std::string::npos) bottom_ = term_named(spelt.substr(slash + 1), result, point);
}

Quantity Quantity::throughput() { return {"throughput", {}, {}}; }

bool Quantity::is_cpu_share() const {
  return top_.metric.name == cpu_metric.name && bottom_ && bottom_->kind == Term::Kind::seconds;
}

Unit Quantity::unit() const { return is_cpu_share() ? Unit::share : top_.metric.unit; }

std::string Quantity::heading() const {
  if (is_cpu_share()) return "CPU";
  return words_for(top_.metric) + (bottom_ ? " per " + words_for(bottom_->metric) : "");
}

std::optional<double> Quantity::of(const Point& point) const {
  const std::optional<Estimate>& rate = point.throughput;
  return of(point, rate ? std::optional(rate->value) : std::nullopt, point.seconds());
}

std::optional<double> Quantity::of(const TrialReadings& trial) const {
  return of(trial, trial.seconds > 0 ? std::optional(trial.ops / trial.seconds) : std::nullopt,
            trial.seconds);
}

std::optional<double> Quantity::of(const Readings& readings, std::optional<double> rate,
                                   double seconds) const {
  const auto value_of = [&](const Term& term) -> std::optional<double> {
    switch (term.kind) {
      case Term::Kind::throughput:
        return rate;
      case Term::Kind::latency:
        return readings.latency_ns.*term.level;
      case Term::Kind::fairness:
        return readings.fairness;
      case Term::Kind::seconds:
        return seconds;
      case Term::Kind::metric:
        break;
    }
    const auto found = readings.metrics.find(term.metric.name);
    return found == readings.metrics.end() ? std::nullopt : std::optional(found->second);
  };
  const std::optional<double> top = value_of(top_);
  if (!top || !bottom_) return top;
  const double bottom = value_of(*bottom_).value_or(0);
  return bottom == 0 ? std::nullopt : std::optional(*top / bottom);
}

std::vector<double> Quantity::samples_of(const Point& point) const {
  std::vector<double> samples;
  for (const TrialReadings& trial : point.trials) {
    if (const std::optional<double> value = of(trial)) samples.push_back(*value);
  }
  return samples;
}

std::optional<Estimate> Quantity::estimate(const Point& point) const {
  const std::optional<double> value = of(point);
  if (!value) return {};
  if (is_throughput() && point.throughput && point.throughput->low) return point.throughput;
  const std::vector<double> samples = samples_of(point);
  if (samples.size() < 2) return Estimate{*value};
  const Estimate found = estimate_of(samples, point.engine);
  // Trials that fall into one bucket of a histogram agree more closely than they know.
  const double blur = top_.metric.unit == Unit::nanoseconds && !top_.metric.is_total
                          ? Percentiles::error * *value
                          : 0;
  return Estimate{*value, std::min(found.low.value_or(*value), *value - blur),
                  std::max(found.high.value_or(*value), *value + blur)};
}

Quantity Quantity::comparable_in(const Result& result, const Point& point) const {
  if (!point.chose_its_length || !top_.metric.is_total || bottom_) return *this;
  return {name_ + "/s", result, point};
}

std::vector<std::string> Quantity::names_in(const Result& result) {
  std::vector<std::string> names = names_of(Latency::levels());
  names.insert(names.end(), {"throughput", "fairness", "cpu"});
  for (const auto& [workload, info] : result.workloads) {
    for (const Metric& metric : info.metrics) {
      if (std::ranges::count(names, metric.name) == 0) names.push_back(metric.name);
    }
  }
  return names;
}

}  // namespace shmlab
