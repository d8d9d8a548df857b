#include "client/experiment/result.hpp"

namespace shmlab {

WorkloadInfo WorkloadInfo::of(const WorkloadSpec& workload) {
  return {std::string(workload.operation), workload.columns, {}};
}

void WorkloadInfo::declare(const std::vector<Metric>& more) {
  for (const Metric& metric : more) {
    if (std::ranges::count(metrics, metric.name, &Metric::name) == 0) metrics.push_back(metric);
  }
}

double Point::seconds() const {
  std::vector<double> lengths;
  for (const TrialReadings& trial : trials) lengths.push_back(trial.seconds);
  return median(lengths);
}

std::optional<double> Point::number(const Setting& setting) const {
  const auto found = settings.find(std::string(setting.name));
  return found == settings.end() ? std::nullopt : found->second.number;
}

std::string Point::text(const Setting& setting) const {
  const auto found = settings.find(std::string(setting.name));
  return found == settings.end() ? "-" : found->second.text;
}

const ExperimentInfo& Result::experiment_of(const Point& point) const {
  static const ExperimentInfo none;
  return point.experiment ? experiments.at(*point.experiment) : none;
}

}  // namespace shmlab
