#include "client/report/csv_table.hpp"

#include <list>

#include "client/report/comparison.hpp"
#include "config/base/text.hpp"
#include "config/files/csv.hpp"

namespace shmlab {
namespace {

std::string csv_field(const Scalar& value) {
  if (value.number) return value.text;
  std::string text = printable(value.text);
  const std::string_view bare = trim(text);
  if (bare.size() > 1 && bare.find_first_of("=+-@") == 0) text.insert(0, "'");
  return csv_quoted(text);
}

void set_estimate(CsvRecord& record, const std::string& column,
                  const std::optional<Estimate>& estimate) {
  record.set_number(column, estimate ? std::optional(estimate->value) : std::nullopt);
  record.set_number(column + "_low", estimate ? estimate->low : std::nullopt);
  record.set_number(column + "_high", estimate ? estimate->high : std::nullopt);
}

CsvRecord record_of(const Result& result, const Point& point) {
  CsvRecord record;
  record.set("workload", point.workload);
  record.set("engine", std::string(name_of(point.engine)));
  if (result.scenario) {
    record.set("scenario", result.scenario->name);
    record.set("experiment", result.experiment_of(point).title);
  }
  if (!point.label.empty()) record.set("label", point.label);
  if (point.host) record.set_number("host", *point.host);
  if (point.run) record.set_number("run", *point.run);
  for (const auto& [name, value] : point.settings) record.set(name, value);

  set_estimate(record, "throughput", point.throughput);
  for (const Latency::Level& level : Latency::levels()) {
    record.set_number(std::string("latency_ns_") + level.name, point.latency_ns.*level.time);
  }
  record.set_number("fairness", point.fairness);
  record.set_number("seconds", point.seconds());
  for (const auto& [name, value] : point.metrics) {
    const bool is_taken = lookup_setting(name) != nullptr || point.settings.contains(name);
    record.set_number(is_taken ? "measured_" + name : name, value);
  }
  const std::optional<Contention> most = most_contended(point);
  record.set("most_contended", most ? most->lock : "");

  if (point.published) record.set("published", *point.published);
  if (const std::optional<Change>& change = point.change) {
    record.set("change", change->verdict_name());
    record.set_number("change_ratio",
                      change->ratio ? std::optional(change->ratio->value) : std::nullopt);
  }
  record.set_flag("wrong", point.is_known_wrong());
  std::vector<std::string> violations;
  for (const Violation& violation : point.violations) violations.push_back(violation.message);
  record.set("violations", join(violations, "; "));
  record.set("warnings", join(point.warnings, "; "));
  return record;
}

}  // namespace

void CsvRecord::set(const std::string& column, Scalar value) {
  for (auto& [name, old] : fields_) {
    if (name == column) return void(old = std::move(value));
  }
  fields_.emplace_back(column, std::move(value));
}

std::string as_csv(const std::vector<CsvRecord>& records) {
  // A column that only later records have goes after the one that it follows there.
  std::list<std::string> columns;
  std::map<std::string, std::list<std::string>::iterator> places;
  for (const CsvRecord& record : records) {
    auto next = columns.begin();
    for (const auto& [column, value] : record.fields()) {
      if (!places.contains(column)) places[column] = columns.insert(next, column);
      next = std::next(places[column]);
    }
  }
  std::string text;
  const auto add_line = [&](const auto& field) {
    for (const std::string& column : columns) {
      text += csv_field(field(column)) + (&column == &columns.back() ? "\n" : ",");
    }
  };
  add_line([](const std::string& column) { return Scalar{column}; });
  for (const CsvRecord& record : records) {
    std::map<std::string, Scalar> fields(record.fields().begin(), record.fields().end());
    add_line([&](const std::string& column) { return fields[column]; });
  }
  return text;
}

std::string result_as_csv(const Result& result) {
  std::vector<CsvRecord> records;
  for (const Point& point : result.points) records.push_back(record_of(result, point));
  for (const Verdict& verdict : result.verdicts.value_or(std::vector<Verdict>{})) {
    CsvRecord& record = records.at(verdict.point);
    record.set("verdict", verdict.verdict_name());
    record.set("ranked_by", verdict.metric);
    set_estimate(record, "ratio", verdict.ratio);
    record.set("reason", verdict.reason
                             ? Judgement::reason_names.at(static_cast<size_t>(*verdict.reason))
                             : "");
  }
  return as_csv(records);
}

}  // namespace shmlab
