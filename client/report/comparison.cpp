#include "client/report/comparison.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "client/experiment/verdicts.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using Values = std::map<std::string, std::string>;

// Splits the rows by each candidate in turn, and keeps those that tell more of them apart. So what
// follows from a label or a release gets no column of its own.
std::vector<std::string> telling_names(const std::vector<std::string>& preferred,
                                       const std::vector<Values>& rows,
                                       std::vector<size_t>& kinds) {
  std::set<std::string> others;
  for (const Values& row : rows) {
    for (const auto& [name, text] : row) others.insert(name);
  }
  std::vector<std::string> candidates = preferred;
  others.erase("run");  // Which file a point came from is the last resort.
  candidates.insert(candidates.end(), others.begin(), others.end());
  candidates.emplace_back("run");
  std::vector<std::string> telling;
  for (const std::string& name : candidates) {
    const size_t count_before = std::ranges::max(kinds) + 1;
    std::map<std::pair<size_t, std::string>, size_t> finer;
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto value = rows[i].find(name);
      const std::pair key(kinds[i], value == rows[i].end() ? "" : value->second);
      kinds[i] = finer.try_emplace(key, finer.size()).first->second;
    }
    if (finer.size() > count_before) telling.push_back(name);
  }
  return telling;
}

bool is_wrong(const Json& point, const std::string& setting) {
  const Json wrong = point.value("wrong_strategies", Json::array());
  return std::ranges::count(wrong, Json(setting)) != 0;
}

Values values_of(const Json& settings) {
  Values values;
  for (const auto& [name, value] : settings.items()) values[name] = text_of(value);
  return values;
}

// A strategy's name speaks for itself, but "16" or "on" does not.
std::string phrase(const std::string& name, const std::string& text, bool alone) {
  const Setting* setting = lookup_setting(name);
  const bool speaks = name == "step" || name == "workload" ||
                      (alone && setting != nullptr && setting->type == Type::strategy &&
                       text != "on" && text != "off");
  return speaks ? text : name + " " + text;
}

std::string add_keys(Row& row, const std::vector<std::string>& names, const Values& values) {
  std::vector<std::string> phrases;
  for (const std::string& name : names) {
    const auto value = values.find(name);
    row.keys.push_back(value == values.end() ? "-" : value->second);
    if (value != values.end()) phrases.push_back(phrase(name, value->second, names.size() == 1));
  }
  return join(phrases, " with ");
}

void name_rows(Comparison& comparison) {
  std::vector<Row*> rows;
  std::vector<Values> conditions;
  std::vector<Values> variants;
  for (Group& group : comparison.groups) {
    for (Row& row : group) {
      const Json& point = *row.point;
      rows.push_back(&row);
      conditions.push_back(values_of(grouping_settings(point)));
      conditions.back()["workload"] = point.at("workload");
      variants.push_back(values_of(point.at("settings")));
      if (point.contains("label")) variants.back()["step"] = point.at("label");
      if (point.contains("run")) variants.back()["run"] = text_of(point.at("run"));
    }
  }
  std::vector<size_t> kinds(rows.size());
  const auto outer = telling_names({"workload", "machine", "clients"}, conditions, kinds);
  auto inner = telling_names({"step", "postgres"}, variants, kinds);
  if (variants.front().contains("step") && std::ranges::count(inner, "step") == 0) {
    inner.insert(inner.begin(), "step");
  }
  comparison.key_headings = outer;
  comparison.condition_count = outer.size();
  comparison.key_headings.insert(comparison.key_headings.end(), inner.begin(), inner.end());
  for (size_t i = 0; i < rows.size(); ++i) {
    Row& row = *rows[i];
    row.conditions = add_keys(row, outer, conditions[i]);
    row.variant = add_keys(row, inner, variants[i]);
    if (!row.point->contains("wrong_strategies") && !row.point->contains("wrong")) continue;
    if (row.keys.empty() || row.keys.back().find("(wrong)") != std::string::npos) continue;
    const auto wrong = std::ranges::find_if(comparison.key_headings, [&](const std::string& name) {
      return is_wrong(*row.point, name);
    });
    // Where no column shows the wrong strategy, the tag must not seem to be about another value.
    const bool has_column = wrong != comparison.key_headings.end();
    const std::string tag =
        has_column || row.point->contains("wrong")
            ? " (wrong)"
            : " (wrong " + text_of(row.point->at("wrong_strategies").at(0)) + ")";
    (has_column ? row.keys[wrong - comparison.key_headings.begin()] : row.keys.back()) += tag;
    (row.variant.empty() ? row.conditions : row.variant) += tag;
  }
}

}  // namespace

std::string text_of(const Json& value) {
  if (value.is_null()) return "-";
  return value.is_string() ? value.get<std::string>() : std::string(trim(to_line(value)));
}

std::string Row::name() const {
  return conditions.empty() || variant.empty() ? variant + conditions : variant + ", " + conditions;
}

const Json& Comparison::host() const {
  return first().contains("host") ? result->at("hosts").at(first().at("host").get<size_t>())
                                  : result->at("host");
}

bool Comparison::is_on(std::string_view engine) const {
  return first().at("engine").get<std::string>() == engine;
}

std::vector<const Row*> Comparison::rows() const {
  std::vector<const Row*> all;
  for (const Group& group : groups) {
    for (const Row& row : group) all.push_back(&row);
  }
  return all;
}

Table Comparison::keyed_table() const {
  Table table;
  for (const std::string& heading : key_headings) table.columns.push_back({heading, Column::key});
  for (const Row* row : rows()) table.rows.emplace_back(row->keys.begin(), row->keys.end());
  return table;
}

std::string Comparison::shared_settings(bool all) const {
  const std::vector<const Row*> each = rows();
  std::vector<std::string> phrases;
  for (const auto& item : first().at("settings").items()) {
    const std::string& name = item.key();
    const auto shares = [&](const Row* row) {
      return row->point->at("settings").value(name, Json()) == item.value();
    };
    const Setting* setting = lookup_setting(name);
    const std::string text = text_of(item.value());
    const bool usual = setting != nullptr && !setting->fallback.empty() &&
                       parse_value(*setting, setting->fallback).text == text && name != "clients" &&
                       name != "duration" && name != "think" && name != "repeat";
    if ((usual && !all) || !std::ranges::all_of(each, shares)) continue;
    phrases.push_back(name + "=" + text + (is_wrong(first(), name) ? " (wrong)" : ""));
  }
  return join(phrases, " ");
}

std::vector<Comparison> comparisons_of(const Json& result) {
  const Json& points = result.at("points");
  std::vector<const Json*> verdicts(points.size());
  for (const Json& verdict : result.at("verdicts")) verdicts.at(verdict.at("point")) = &verdict;

  std::vector<Comparison> comparisons;
  std::map<std::string, size_t> tables;
  std::map<std::string, size_t> groups;
  for (size_t index = 0; index < points.size(); ++index) {
    const Json& point = points[index];
    const std::string key = to_line({point.value("experiment", 0), point.value("host", 0),
                                     point.at("engine"), ranking_metric(result, point).name()});
    const auto [table, is_new] = tables.try_emplace(key, comparisons.size());
    if (is_new) comparisons.push_back({&result, &experiment_of(result, point)});
    std::vector<Group>& own = comparisons[table->second].groups;
    const size_t group = groups.try_emplace(group_key(point), own.size()).first->second;
    own.resize(std::max(own.size(), group + 1));
    own[group].push_back({index, &point, verdicts[index]});
  }
  for (Comparison& comparison : comparisons) name_rows(comparison);
  return comparisons;
}

double share_of_time(const Json& point, double nanoseconds) {
  const double processes = point.value("processes", point.at("settings").value("clients", 1.0));
  const double whole = seconds_of(point) * 1e9 * processes;
  return whole > 0 ? nanoseconds / whole : 0;
}

std::optional<Contention> most_contended(const Json& point) {
  if (point.at("locks").empty()) return {};
  const auto lock = point.at("locks").front().get<LockUse>();
  if (lock.wait_ns <= 0) return {};
  const bool inner = lock.spinlock_wait_ns > lock.wait_ns / 2;
  return Contention{lock.name + (inner ? "'s spinlock" : ""),
                    share_of_time(point, inner ? lock.spinlock_wait_ns : lock.wait_ns)};
}

}  // namespace shmlab
