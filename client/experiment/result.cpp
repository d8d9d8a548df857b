#include "client/experiment/result.hpp"

#include <cmath>

namespace shmlab {

double centre_of(std::vector<double> samples, Engine engine) {
  return engine == Engine::model ? mean(samples) : median(std::move(samples));
}

Estimate estimate_of(std::vector<double> samples, Engine engine) {
  return engine == Engine::model ? estimate_of_mean(samples)
                                 : estimate_of_median(std::move(samples));
}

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
  return centre_of(lengths, engine);
}

std::optional<double> Point::number(const Setting& setting) const {
  const auto found = settings.find(std::string(setting.name));
  return found == settings.end() ? std::nullopt : found->second.number;
}

std::string Point::text(const Setting& setting) const {
  const auto found = settings.find(std::string(setting.name));
  return found == settings.end() ? "-" : found->second.text;
}

std::string Point::as_given(const std::string& name, const std::string& text) const {
  if (std::ranges::count(given_as_size, name) == 0) return text;
  constexpr double pages_max = 1e12;
  const double pages = std::atof(text.c_str());
  return pages >= 1 && pages < pages_max ? spell_size(std::llround(pages) * page_bytes) : text;
}

const ExperimentInfo& Result::experiment_of(const Point& point) const {
  static const ExperimentInfo none;
  return point.experiment ? experiments.at(*point.experiment) : none;
}

}  // namespace shmlab
