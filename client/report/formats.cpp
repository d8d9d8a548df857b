#include "client/report/formats.hpp"

#include <filesystem>
#include <list>
#include <nlohmann/json.hpp>

#include "client/experiment/verdicts.hpp"
#include "client/report/html/page.hpp"
#include "client/report/sections.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

std::string csv_field(const Json& value) {
  if (!value.is_string()) {
    return value.is_null() ? "" : value.is_structured() ? csv_field(text_of(value)) : value.dump();
  }
  std::string text = printable(value.get<std::string>());
  const std::string_view bare = trim(text);
  if (bare.size() > 1 && bare.find_first_of("=+-@") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

Json flat_point(const Json& result, const Json& point) {
  Json record = {{"workload", point.at("workload")}, {"engine", point.at("engine")}};
  if (result.contains("scenario")) {
    record["scenario"] = result.at("scenario").value("name", "");
    record["experiment"] = experiment_of(result, point).value("title", "");
  }
  for (const char* key : {"label", "host", "run"}) {
    if (point.contains(key)) record[key] = point.at(key);
  }
  record.update(point.at("settings"));
  const Json& rate = point.at("throughput");
  record["throughput"] = rate.value("median", Json());
  record["throughput_low"] = rate.value("low", Json());
  record["throughput_high"] = rate.value("high", Json());
  for (const auto& [name, time] : point.at("latency_ns").items())
    record["latency_ns_" + name] = time;
  record["fairness"] = point.value("fairness", Json());
  record["seconds"] = seconds_of(point);
  for (const auto& [name, value] : point.at("metrics").items()) {
    record[lookup_setting(name) != nullptr ? "measured_" + name : name] = value;
  }
  const std::optional<Contention> most = most_contended(point);
  record["most_contended"] = most ? most->lock : "";
  if (point.contains("published")) record["published"] = point.at("published");
  if (point.contains("change")) {
    record["change"] = point.at("change").at("verdict");
    record["change_ratio"] = point.at("change").at("ratio");
  }
  record["wrong"] = point.contains("wrong") || point.contains("wrong_strategies");
  std::vector<std::string> violations;
  for (const Json& each : point.at("violations")) violations.push_back(each.at("message"));
  record["violations"] = join(violations, "; ");
  record["warnings"] = join(point.at("warnings").get<std::vector<std::string>>(), "; ");
  return record;
}

std::string result_as_csv(const Json& result, bool /*colour*/) {
  std::vector<Json> records;
  for (const Json& point : result.at("points")) records.push_back(flat_point(result, point));
  for (const Json& verdict : result.at("verdicts")) {
    records.at(verdict.at("point"))
        .update({{"verdict", verdict.at("verdict")},
                 {"ranked_by", verdict.at("metric")},
                 {"ratio", verdict.at("ratio")},
                 {"ratio_low", verdict.at("low")},
                 {"ratio_high", verdict.at("high")}});
  }
  return as_csv(records);
}

const std::vector<Format>& formats() {
  // clang-format off
  static const std::vector<Format> list = {
      {"table", {".txt"}, [](const Json& result, bool colour) { return as_text(describe(result), colour); }},
      {"json", {".json"}, [](const Json& result, bool) { return as_json(result); }},
      {"csv", {".csv"}, result_as_csv},
      {"markdown", {".md", ".markdown"}, [](const Json& result, bool) { return as_markdown(describe(result)); }},
      {"html", {".html", ".htm"}, [](const Json& result, bool) { return result_as_html(result); }},
  };
  // clang-format on
  return list;
}

}  // namespace

const Format& format_named(std::string_view name) {
  const auto found = std::ranges::find(formats(), name, &Format::name);
  return found == formats().end() ? formats().front() : *found;
}

const Format& format_of_file(const std::string& path) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  std::vector<std::string> known;
  for (const Format& format : formats()) {
    if (std::ranges::count(format.extensions, extension) != 0) return format;
    known.push_back(format.extensions.front());
  }
  throw UserError("--output: the name '{}' must end in one of {}", path, join(known));
}

std::string as_json(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string as_csv(const std::vector<Json>& records) {
  // A key that only later records have goes after the key that it follows there.
  std::list<std::string> columns;
  std::map<std::string, std::list<std::string>::iterator> places;
  for (const Json& record : records) {
    auto next = columns.begin();
    for (const auto& [key, value] : record.items()) {
      if (!places.contains(key)) places[key] = columns.insert(next, key);
      next = std::next(places[key]);
    }
  }
  std::string text;
  const auto add_line = [&](const auto& field) {
    for (const std::string& column : columns) {
      text += csv_field(field(column)) + (&column == &columns.back() ? "\n" : ",");
    }
  };
  add_line([](const std::string& column) { return Json(column); });
  for (const Json& record : records) {
    add_line([&](const std::string& column) { return record.value(column, Json()); });
  }
  return text;
}

}  // namespace shmlab
