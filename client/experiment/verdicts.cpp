#include "client/experiment/verdicts.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "client/experiment/grouping.hpp"
#include "client/experiment/sizing.hpp"
#include "client/harness/general_metrics.hpp"

namespace shmlab {
namespace {

using Outcome = Judgement::Outcome;
using Reason = Judgement::Reason;

struct Side {
  Side(const Quantity& quantity, const Point& point)
      : estimate(quantity.estimate(point).value_or(Estimate{})),
        samples(quantity.samples_of(point)) {
    pairable = samples.size() > 1 && samples.size() == point.trials.size() &&
               std::ranges::min(samples) > 0;
  }

  // One seed of the model strays as far as each of the other side's does.
  void borrow_spread(const Side& other) {
    if (estimate.low || !other.estimate.high || other.estimate.value == 0) return;
    const double reach =
        1 + (*other.estimate.high / other.estimate.value - 1) * std::sqrt(other.samples.size());
    estimate = {estimate.value, estimate.value / reach, estimate.value * reach};
  }

  Estimate estimate;
  std::vector<double> samples;
  bool pairable;
};

Outcome outcome_of(int sign) {
  return sign > 0 ? Outcome::faster : sign < 0 ? Outcome::slower : Outcome::same;
}

// A difference counts if the whole of its interval lies beyond `resolution`, which is 1 or more.
void decide(Judgement& judgement, const Estimate& ratio, double resolution) {
  judgement.ratio = ratio;
  const int sign = clear_sign(ratio);
  const double low = ratio.low.value_or(0);
  const double high = ratio.high.value_or(HUGE_VAL);
  if (sign != 0 && (low >= resolution || high <= 1 / resolution)) {
    judgement.verdict = outcome_of(sign);
    return;
  }
  const double slight = std::max(resolution, 1.1);
  const auto is_slight = [&](double value) { return value > 1 / slight && value < slight; };
  if (sign != 0 && (is_slight(ratio.value) || high < low * slight)) {
    judgement.reason = Reason::unresolved;
  } else {
    judgement.reason =
        is_slight(low) && is_slight(high) ? Reason::no_difference : Reason::too_noisy;
  }
}

// Zero makes no ratio, so the two intervals must simply be apart.
void decide_near_zero(Judgement& judgement, const Estimate& top, const Estimate& bottom) {
  const auto above = [](const Estimate& a, const Estimate& b) {
    return a.low && b.high && *a.low > *b.high;
  };
  judgement.verdict = outcome_of(above(top, bottom) ? 1 : above(bottom, top) ? -1 : 0);
  if (judgement.verdict != Outcome::same) return;
  judgement.reason = top.high == 0 && bottom.high == 0 ? Reason::no_difference : Reason::too_noisy;
}

Judgement judge_sides(const Quantity& quantity, Side top, Side bottom, bool interleaved,
                      double resolution) {
  if (quantity.better() == Better::less) std::swap(top, bottom);
  Judgement judgement = {quantity.name()};
  if (top.estimate.value == 0 || bottom.estimate.value == 0) {
    decide_near_zero(judgement, top.estimate, bottom.estimate);
  } else if (interleaved && top.pairable && bottom.pairable) {
    decide(judgement, paired_ratio(top.samples, bottom.samples), resolution);
  } else {
    decide(judgement, unpaired_ratio(top.estimate, bottom.estimate), resolution);
  }
  return judgement;
}

// With no noise, any difference is one.
Judgement judge_exactly(const Quantity& quantity, const Point& point, const Point& baseline) {
  double top = quantity.of(point).value_or(0);
  double bottom = quantity.of(baseline).value_or(0);
  if (quantity.better() == Better::less) std::swap(top, bottom);
  Judgement judgement = {quantity.name()};
  if (top > 0 && bottom > 0) judgement.ratio = {top / bottom, top / bottom, top / bottom};
  judgement.verdict = outcome_of(top > bottom ? 1 : top < bottom ? -1 : 0);
  if (judgement.verdict == Outcome::same) judgement.reason = Reason::no_difference;
  return judgement;
}

// Why no figure of the point is to be judged, or nothing if there is no such cause.
std::string why_unfit(const Point& point) {
  if (!point.throughput) return "";
  if (point.throughput->value == 0)
    return "no operation was completed in the measured time; give a longer --duration, or --ops";
  if (fell_behind(point)) {
    return fmt::format("it did not keep up with the rate of {} a second; give a lower --rate",
                       point.text(setting::rate));
  }
  if (point.unsettled) {
    return fmt::format("the prediction had not settled, as {}; give --duration {} or more",
                       point.unsettled->cause, point.unsettled->duration_needed);
  }
  const auto stalls = point.metrics.find(stalls_metric.name);
  if (stalls != point.metrics.end() && stalls->second < 1)
    return "there was less than one stall a trial; run for longer, or give more --stalls";
  return "";
}

// These causes are worth saying only of a point that has rivals.
std::string why_incomparable(const Quantity& quantity, const Point& point) {
  if (quantity.better() == Better::neither)
    return fmt::format("neither more nor less of {} is better", quantity.name());
  if (!quantity.of(point))
    return fmt::format("it has no figure for {}, or too few samples to give one", quantity.name());
  return "";
}

}  // namespace

// At a fixed rate all strategies have the same throughput, and differ in what it costs them.
Quantity ranking_quantity(const Result& result, const Point& point) {
  const std::string& chosen = result.experiment_of(point).rank;
  if (!chosen.empty()) return Quantity(chosen, result, point).comparable_in(result, point);
  if (point.sizing) return {"misses", result, point};
  const bool paced = group_of(point).conditions.contains(std::string(setting::rate.name));
  return paced ? Quantity("cpu", result, point) : Quantity::throughput();
}

bool fell_behind(const Point& point) {
  if (!point.throughput) return false;
  const double offered = point.number(setting::rate).value_or(0) * point.seconds();
  return point.throughput->value * point.seconds() < 0.95 * offered - 3 * std::sqrt(offered);
}

Judgement judge(const Quantity& quantity, const Point& point, const Point& baseline) {
  if (is_exact(quantity, point) && is_exact(quantity, baseline))
    return judge_exactly(quantity, point, baseline);
  const bool interleaved = point.engine == Engine::native && point.run == baseline.run;
  const double resolution = point.prediction ? point.prediction->resolution.value_or(1) : 1;
  return judge_sides(quantity, {quantity, point}, {quantity, baseline}, interleaved, resolution);
}

Judgement judge_change(const Quantity& quantity, const Point& point, const Point& old) {
  if (is_exact(quantity, point) && is_exact(quantity, old))
    return judge_exactly(quantity, point, old);
  Side now(quantity, point);
  Side before(quantity, old);
  if (point.engine == Engine::model) {
    now.borrow_spread(before);
    before.borrow_spread(now);
  }
  return judge_sides(quantity, now, before, false, 1);
}

void add_verdicts(Result& result) {
  std::map<GroupKey, size_t> sizes;
  for (const Point& point : result.points) ++sizes[group_of(point)];
  std::vector<Verdict>& verdicts = result.verdicts.emplace();
  Baselines baselines;
  for (size_t index = 0; index < result.points.size(); ++index) {
    Point& point = result.points[index];
    std::erase(point.warnings, std::exchange(point.unjudged, ""));
    if (point.failed() || point.engine == Engine::checker) continue;
    const Quantity quantity = ranking_quantity(result, point);
    const GroupKey group = group_of(point);
    const bool has_rivals = sizes[group] > 1;
    std::string cause = is_sized(result, point) ? why_it_cannot_size(point.sizing.value()) : "";
    if (cause.empty()) cause = why_unfit(point);
    if (cause.empty() && has_rivals) cause = why_incomparable(quantity, point);
    if (!cause.empty()) {
      point.unjudged = (has_rivals ? "no verdict: " : "") + cause;
      point.warnings.push_back(point.unjudged);
    } else if (const size_t first = baselines.of(group, index); first != index) {
      verdicts.push_back({judge(quantity, point, result.points[first]), index, first});
    }
  }
}

}  // namespace shmlab
