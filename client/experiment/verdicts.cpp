#include "client/experiment/verdicts.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/experiment/statistics.hpp"

namespace shmlab {
namespace {

struct Side {
  Side(const Metric& metric, const Json& point) : estimate{metric.of(point).value_or(0)} {
    for (const Json& trial : point.at("trials")) {
      if (const std::optional<double> value = metric.of(trial)) samples.push_back(*value);
    }
    const Json& throughput = point.at("throughput");
    if (metric.name() == "throughput" && !throughput.value("low", Json()).is_null()) {
      estimate.low = throughput.at("low").get<double>();
      estimate.high = throughput.at("high").get<double>();
    } else if (samples.size() > 1) {
      estimate = estimate_from_trials(samples);
    }
    pairable = samples.size() > 1 && samples.size() == point.at("trials").size() &&
               std::ranges::min(samples) > 0;
  }

  Estimate estimate;
  std::vector<double> samples;
  bool pairable;
};

Json or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

}  // namespace

const Json& experiment_of(const Json& result, const Json& point) {
  static const Json none = Json::object();
  if (!result.contains("experiments") || !point.contains("experiment")) return none;
  return result.at("experiments").at(point.at("experiment").get<size_t>());
}

Json grouping_settings(const Json& point) {
  std::map<std::string, Json> sorted;
  for (const char* field : {"settings", "grouped_as"}) {
    if (!point.contains(field)) continue;
    for (const auto& [name, value] : point.at(field).items()) sorted[name] = value;
  }
  std::erase_if(sorted, [](const auto& entry) {
    const Setting* setting = lookup_setting(entry.first);
    return entry.second.is_null() || (setting != nullptr && is_strategy(*setting));
  });
  return sorted;
}

std::string group_key(const Json& point) {
  return to_line({point.value("experiment", 0), point.value("host", 0), point.at("workload"),
                  point.at("engine"), grouping_settings(point)});
}

bool has_failed(const Json& point) { return !point.at("violations").empty(); }

// At a fixed rate all strategies have the same throughput, and differ in what it costs them.
Metric ranking_metric(const Json& result, const Json& point) {
  const char* fallback = grouping_settings(point).contains("rate") ? "cpu" : "throughput";
  return Metric(experiment_of(result, point).value("rank", fallback));
}

Json judge(const Metric& metric, const Json& point, const Json& baseline, bool interleaved) {
  const Side top(metric, metric.more_is_better() ? point : baseline);
  const Side bottom(metric, metric.more_is_better() ? baseline : point);
  // The model has no noise from the host, so one run that gives no interval is still judged.
  const bool exact = point.at("engine") == "model";
  Json verdict = {
      {"metric", metric.name()}, {"ratio", nullptr}, {"low", nullptr}, {"high", nullptr}};
  int sign = 0;
  if (top.estimate.value > 0 && bottom.estimate.value > 0) {
    const Estimate ratio = interleaved && top.pairable && bottom.pairable
                               ? paired_ratio(top.samples, bottom.samples)
                               : unpaired_ratio(top.estimate, bottom.estimate);
    sign =
        clear_sign(exact && !ratio.low ? Estimate{ratio.value, ratio.value, ratio.value} : ratio);
    verdict.update(
        {{"ratio", ratio.value}, {"low", or_null(ratio.low)}, {"high", or_null(ratio.high)}});
  } else {
    // Zero makes no ratio, so the two intervals must simply be apart.
    const auto above = [&](const Estimate& a, const Estimate& b) {
      return (exact || (a.low && b.high)) && a.low.value_or(a.value) > b.high.value_or(b.value);
    };
    sign = above(top.estimate, bottom.estimate) ? 1 : above(bottom.estimate, top.estimate) ? -1 : 0;
  }
  verdict["verdict"] = sign > 0 ? "faster" : sign < 0 ? "slower" : "same";
  return verdict;
}

void add_verdicts(Json& result) {
  Json verdicts = Json::array();
  std::map<std::string, size_t> baselines;
  const Json& points = result.at("points");
  for (size_t index = 0; index < points.size(); ++index) {
    const Json& point = points[index];
    const Metric metric = ranking_metric(result, point);
    if (has_failed(point) || point.at("engine") == "checker" || !metric.of(point)) continue;
    const size_t first = baselines.try_emplace(group_key(point), index).first->second;
    if (first == index) continue;
    const bool interleaved =
        point.at("engine") == "native" && point.value("run", 0) == points[first].value("run", 0);
    Json verdict = {{"point", index}, {"baseline", first}};
    verdict.update(judge(metric, point, points[first], interleaved));
    verdicts.push_back(std::move(verdict));
  }
  result["verdicts"] = std::move(verdicts);
}

}  // namespace shmlab
