#include "client/experiment/verdicts.hpp"

#include <fmt/format.h>

#include <utility>

#include "client/experiment/grouping.hpp"

namespace shmlab {
namespace {

struct Side {
  Side(const Quantity& quantity, const Point& point) : estimate{quantity.of(point).value_or(0)} {
    for (const TrialReadings& trial : point.trials) {
      if (const std::optional<double> value = quantity.of(trial)) samples.push_back(*value);
    }
    if (quantity.is_throughput() && point.throughput && point.throughput->low) {
      estimate = *point.throughput;
    } else if (samples.size() > 1) {
      estimate = estimate_from_trials(samples);
    }
    pairable = samples.size() > 1 && samples.size() == point.trials.size() &&
               std::ranges::min(samples) > 0;
  }

  Estimate estimate;
  std::vector<double> samples;
  bool pairable;
};

}  // namespace

// At a fixed rate all strategies have the same throughput, and differ in what it costs them.
Quantity ranking_quantity(const Result& result, const Point& point) {
  const std::string& chosen = result.experiment_of(point).rank;
  if (!chosen.empty()) return {chosen, result, point};
  const bool paced = group_of(point).conditions.contains(std::string(setting::rate.name));
  return paced ? Quantity("cpu", result, point) : Quantity::throughput();
}

bool are_interleaved(const Point& point, const Point& other) {
  return point.engine == Engine::native && point.run == other.run;
}

Judgement judge(const Quantity& quantity, const Point& point, const Point& baseline,
                bool interleaved) {
  const bool more_is_better = quantity.better() == Better::more;
  const Side top(quantity, more_is_better ? point : baseline);
  const Side bottom(quantity, more_is_better ? baseline : point);
  // The model has no noise from the host, so one run that gives no interval is still judged.
  const bool exact = point.engine == Engine::model;

  Judgement judgement = {quantity.name()};
  int sign = 0;
  if (top.estimate.value > 0 && bottom.estimate.value > 0) {
    const Estimate ratio = interleaved && top.pairable && bottom.pairable
                               ? paired_ratio(top.samples, bottom.samples)
                               : unpaired_ratio(top.estimate, bottom.estimate);
    sign =
        clear_sign(exact && !ratio.low ? Estimate{ratio.value, ratio.value, ratio.value} : ratio);
    judgement.ratio = ratio;
  } else {
    // Zero makes no ratio, so the two intervals must simply be apart.
    const auto above = [&](const Estimate& a, const Estimate& b) {
      return (exact || (a.low && b.high)) && a.low.value_or(a.value) > b.high.value_or(b.value);
    };
    sign = above(top.estimate, bottom.estimate) ? 1 : above(bottom.estimate, top.estimate) ? -1 : 0;
  }
  if (sign != 0)
    judgement.verdict = sign > 0 ? Judgement::Outcome::faster : Judgement::Outcome::slower;
  return judgement;
}

void add_verdicts(Result& result) {
  result.verdicts.clear();
  Baselines baselines;
  for (size_t index = 0; index < result.points.size(); ++index) {
    Point& point = result.points[index];
    std::erase(point.warnings, std::exchange(point.unjudged, ""));
    const Quantity quantity = ranking_quantity(result, point);
    if (point.failed() || point.engine == Engine::checker || !quantity.of(point)) continue;
    const size_t first = baselines.of(group_of(point), index);
    if (first == index) continue;
    if (quantity.better() == Better::neither) {
      point.unjudged =
          fmt::format("no verdict, since neither more nor less of {} is better", quantity.name());
      point.warnings.push_back(point.unjudged);
      continue;
    }
    const Point& baseline = result.points[first];
    result.verdicts.push_back(
        {judge(quantity, point, baseline, are_interleaved(point, baseline)), index, first});
  }
}

}  // namespace shmlab
