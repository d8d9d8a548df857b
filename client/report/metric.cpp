#include "client/report/metric.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/experiment/statistics.hpp"
#include "client/report/figures.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

const std::vector<std::string> percentiles = {"p50", "p99", "p999", "max"};

bool is_one_of(const std::string& name, const std::vector<std::string>& names) {
  return std::ranges::count(names, name) != 0;
}

std::optional<double> number_at(const Json& object, const std::string& key) {
  const auto found = object.find(key);
  if (found == object.end() || !found->is_number()) return {};
  return found->get<double>();
}

std::optional<double> number_at(const Json& object, const char* group, const std::string& key) {
  return object.contains(group) ? number_at(object.at(group), key) : std::nullopt;
}

std::optional<double> quotient(std::optional<double> top, std::optional<double> bottom) {
  if (!top || !bottom || *bottom == 0) return {};
  return *top / *bottom;
}

std::optional<double> term(const Json& item, const std::string& name) {
  if (name == "s") return seconds_of(item);
  if (name == "op") return number_at(item, "metrics", "ops");
  if (name == "fairness") return number_at(item, name);
  if (is_one_of(name, percentiles)) return number_at(item, "latency_ns", name);
  if (name == "throughput") {
    if (item.contains(name)) return number_at(item, "throughput", "median");
    return quotient(number_at(item, "ops"), number_at(item, "seconds"));
  }
  if (name != "hit_ratio") return number_at(item, "metrics", name);
  const std::optional<double> hits = term(item, "hits");
  return quotient(hits, hits.value_or(0) + term(item, "misses").value_or(0));
}

}  // namespace

double seconds_of(const Json& point_or_trial) {
  if (!point_or_trial.contains("trials")) return number_at(point_or_trial, "seconds").value_or(0);
  std::vector<double> lengths;
  for (const Json& trial : point_or_trial.at("trials")) lengths.push_back(seconds_of(trial));
  return median(lengths);
}

Metric::Metric(std::string_view name) : name_(lower_case(trim(name))) {
  std::string spelt = name_ == "cpu" ? "cpu_seconds/op" : name_;
  std::ranges::replace(spelt, '-', '_');
  const size_t slash = spelt.find('/');
  top_ = spelt.substr(0, slash);
  if (slash != std::string::npos) bottom_ = spelt.substr(slash + 1);
  if (top_ == "cpu") top_ = "cpu_seconds";
}

std::string Metric::heading() const {
  if (is_one_of(top_, percentiles)) return top_ + " latency";
  if (top_ == "cpu_seconds" && bottom_ == "s") return "CPU";
  std::string words = top_ == "cpu_seconds" ? "cpu time" : top_;
  if (const size_t unit = words.find("_ns"); unit != words.npos) words.erase(unit, 3);
  if (words.starts_with("cpu")) words.replace(0, 3, "CPU");
  if (!bottom_.empty()) words += " per " + (bottom_ == "s" ? "second" : bottom_);
  std::ranges::replace(words, '_', ' ');
  return words;
}

// Most of what is counted is a cost.
bool Metric::more_is_better() const {
  return top_.ends_with("_per_second") ||
         is_one_of(top_, {"throughput", "fairness", "hit_ratio", "hits", "ops", "messages", "bytes",
                          "sent", "delivered", "hints_set", "snapshots_reused", "pages_written"});
}

std::optional<double> Metric::of(const Json& point_or_trial) const {
  const std::optional<double> top = term(point_or_trial, top_);
  return bottom_.empty() ? top : quotient(top, term(point_or_trial, bottom_));
}

std::string Metric::show(double value) const {
  const auto has = [&](const char* piece) { return top_.find(piece) != std::string::npos; };
  if (top_ == "hit_ratio" || (top_ == "cpu_seconds" && bottom_ == "s")) return show_percent(value);
  if (has("_percent")) return show_percent(value / 100);
  if (has("_seconds")) return show_time(value * 1e9);
  if (has("_ns") || is_one_of(top_, percentiles)) return show_time(value);
  return has("bytes") ? show_size(value) : show_number(value);
}

std::vector<std::string> Metric::names_in(const Json& point) {
  std::vector<std::string> names = percentiles;
  names.insert(names.end(), {"throughput", "fairness", "cpu"});
  if (term(point, "hits")) names.emplace_back("hit-ratio");
  for (const auto& [name, value] : point.at("metrics").items()) names.push_back(name);
  return names;
}

}  // namespace shmlab
