#include "client/report/comparison.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "client/experiment/grouping.hpp"
#include "client/experiment/verdicts.hpp"
#include "client/report/chosen.hpp"
#include "config/base/text.hpp"
#include "config/settings/check_settings.hpp"

namespace shmlab {
namespace {

using Values = std::map<std::string, std::string>;

constexpr const char* step_key = "step";
constexpr const char* run_key = "run";

// Splits the rows by each candidate in turn, and keeps those that tell more of them apart. So what
// follows from a label or a release gets no column of its own.
std::vector<std::string> distinguishing_keys(const std::vector<std::string>& preferred,
                                             const std::vector<Values>& rows,
                                             std::vector<size_t>& kinds) {
  std::set<std::string> others;
  for (const Values& row : rows) {
    for (const auto& [name, text] : row) others.insert(name);
  }
  std::vector<std::string> candidates = preferred;
  others.erase(run_key);  // Which file a point came from is the last resort.
  candidates.insert(candidates.end(), others.begin(), others.end());
  // A setting that only some rows have follows from one that all have, and so may `repeat`.
  std::stable_partition(
      candidates.end() - std::ssize(others), candidates.end(), [&](const std::string& name) {
        return name != setting::repeat.name &&
               std::ranges::all_of(rows, [&](const Values& row) { return row.contains(name); });
      });
  candidates.emplace_back(run_key);
  std::vector<std::string> distinguishing;
  for (const std::string& name : candidates) {
    const size_t count_before = std::ranges::max(kinds) + 1;
    std::map<std::pair<size_t, std::string>, size_t> finer;
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto value = rows[i].find(name);
      const std::pair key(kinds[i], value == rows[i].end() ? "" : value->second);
      kinds[i] = finer.try_emplace(key, finer.size()).first->second;
    }
    if (finer.size() > count_before) distinguishing.push_back(name);
  }
  return distinguishing;
}

bool is_path(const std::string& name, const std::string& text) {
  if (text.find('/') == std::string::npos) return false;
  const Setting* setting = lookup_setting(name);
  return setting != nullptr && setting->takes_files();
}

// With its last slash. The path may be a folder's, and end in one.
std::string folder_of(const std::string& path) {
  return path.size() < 2 ? "" : path.substr(0, path.rfind('/', path.size() - 2) + 1);
}

bool is_wrong(const Point& point, const std::string& setting) {
  return std::ranges::count(point.wrong_strategies, setting) != 0;
}

std::string add_keys(Row& row, const std::vector<std::string>& names, const Values& values) {
  std::vector<std::string> phrases;
  for (const std::string& name : names) {
    const auto value = values.find(name);
    const bool has_it = value != values.end();
    row.keys.push_back(has_it ? row.point->as_given(name, value->second) : "-");
    row.phrases.push_back(has_it ? phrase_for(name, row.keys.back(), names.size() == 1) : "");
    if (has_it) phrases.push_back(row.phrases.back());
  }
  return join(phrases);
}

// Where no column shows the wrong strategy, the tag must not seem to be about another value.
void tag_as_wrong(Row& row, const std::vector<std::string>& headings) {
  const Point& point = *row.point;
  if (row.keys.empty() || row.keys.back().find("(wrong)") != std::string::npos) return;
  const auto wrong = std::ranges::find_if(
      headings, [&](const std::string& name) { return is_wrong(point, name); });
  const bool has_column = wrong != headings.end();
  const std::string tag =
      has_column || point.wrong ? " (wrong)" : " (wrong " + point.wrong_strategies.front() + ")";
  const size_t column = has_column ? wrong - headings.begin() : headings.size() - 1;
  row.keys[column] += tag;
  row.phrases[column] += tag;
  (row.variant.empty() ? row.conditions : row.variant) += tag;
}

// The command has the whole paths, so a folder that all of one setting's files share is left out.
void drop_shared_folders(std::vector<Values>& rows) {
  std::map<std::string, std::string> folders;
  for (const Values& row : rows) {
    for (const auto& [name, text] : row) {
      if (!is_path(name, text)) continue;
      std::string& folder = folders.try_emplace(name, folder_of(text)).first->second;
      while (!text.starts_with(folder)) folder = folder_of(folder);
    }
  }
  for (Values& row : rows) {
    for (const auto& [name, folder] : folders) {
      const auto own = row.find(name);
      if (own != row.end() && is_path(name, own->second)) own->second.erase(0, folder.size());
    }
  }
}

void name_rows(Comparison& comparison) {
  std::vector<Row*> rows;
  std::vector<Values> conditions;
  std::vector<Values> variants;
  for (Group& group : comparison.groups) {
    for (Row& row : group) {
      const Point& point = *row.point;
      rows.push_back(&row);
      conditions.emplace_back(group_of(point).conditions)[Comparison::workload_key] =
          point.workload;
      Values& variant = variants.emplace_back();
      for (const auto& [name, value] : point.settings) variant[name] = value.text;
      if (!point.label.empty()) variant[step_key] = point.label;
      if (point.run) variant[run_key] = std::to_string(*point.run);
    }
  }
  std::vector<size_t> kinds(rows.size());
  const auto outer =
      distinguishing_keys({Comparison::workload_key, std::string(setting::machine.name),
                           std::string(setting::clients.name)},
                          conditions, kinds);
  auto inner =
      distinguishing_keys({step_key, std::string(setting::postgres.name)}, variants, kinds);
  if (variants.front().contains(step_key) && std::ranges::count(inner, step_key) == 0) {
    inner.insert(inner.begin(), step_key);
  }
  drop_shared_folders(conditions);
  drop_shared_folders(variants);
  comparison.key_headings = outer;
  comparison.condition_count = outer.size();
  comparison.key_headings.insert(comparison.key_headings.end(), inner.begin(), inner.end());

  for (size_t i = 0; i < rows.size(); ++i) {
    Row& row = *rows[i];
    row.conditions = add_keys(row, outer, conditions[i]);
    row.variant = add_keys(row, inner, variants[i]);
    if (row.point->is_known_wrong()) tag_as_wrong(row, comparison.key_headings);
  }
}

}  // namespace

// A strategy's name is clear without its setting's, but "16" or "on" is not.
std::string phrase_for(const std::string& name, const std::string& text, bool alone) {
  if (name == step_key || name == Comparison::workload_key) return text;
  if (name == setting::clients.name) return text + (text == "1" ? " client" : " clients");
  const Setting* setting = lookup_setting(name);
  if (setting == nullptr) return name + " " + text;
  if (setting->type == Type::assignments) return text;
  if (setting->takes_files() && text == "none") return "no " + name;
  const bool is_clear_alone = (setting->type == Type::strategy && text != "on" && text != "off") ||
                              setting == &setting::postgres || setting->takes_files();
  return alone && is_clear_alone && is_strategy(*setting) ? text : name + " " + text;
}

std::string Row::name() const {
  return conditions.empty() || variant.empty() ? variant + conditions
                                               : variant + " " + at(conditions);
}

std::string at(const std::string& conditions) {
  if (conditions.empty()) return "";
  return (std::isdigit(static_cast<unsigned char>(conditions[0])) != 0 ? "at " : "with ") +
         conditions;
}

bool Comparison::differs_in(std::string_view key) const {
  return std::ranges::count(key_headings, key) != 0;
}

uint64_t Comparison::cpus_of(const Point& point) const {
  if (!is_on(Engine::model)) return host().cpus;
  return point.prediction ? point.prediction->cpus : 0;
}

std::string Comparison::operation() const {
  return differs_in(workload_key) ? "operation" : result->workload_of(first()).operation;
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

std::vector<std::string> Comparison::shared_settings(bool all) const {
  const SettingList said_elsewhere = {&setting::machine, &setting::duration, &setting::warmup,
                                      &setting::repeat, &setting::replay};
  const std::vector<const Row*> each = rows();
  std::vector<std::string> phrases;
  for (const auto& entry : all ? first().settings : chosen_settings(first())) {
    const auto& [name, value] = entry;
    const auto shares = [&entry](const Row* row) {
      const auto own = row->point->settings.find(entry.first);
      return own != row->point->settings.end() && own->second == entry.second;
    };
    const bool is_said = !all && std::ranges::count(said_elsewhere, lookup_setting(name)) != 0;
    if (is_said || !std::ranges::all_of(each, shares)) continue;
    const size_t start = !all && is_path(name, value.text) ? folder_of(value.text).size() : 0;
    phrases.push_back(name + "=" + first().as_given(name, value.text.substr(start)) +
                      (is_wrong(first(), name) ? " (wrong)" : ""));
  }
  return phrases;
}

std::vector<Comparison> comparisons_of(const Result& result) {
  std::vector<const Verdict*> verdicts(result.points.size());
  if (result.verdicts) {
    for (const Verdict& verdict : *result.verdicts) verdicts.at(verdict.point) = &verdict;
  }

  std::vector<Comparison> comparisons;
  std::map<std::tuple<uint64_t, uint64_t, Engine, std::string>, size_t> tables;
  std::map<GroupKey, size_t> groups;
  for (size_t index = 0; index < result.points.size(); ++index) {
    const Point& point = result.points[index];
    const GroupKey key = group_of(point);
    const Quantity ranked_by = ranking_quantity(result, point);
    const auto [table, is_new] = tables.try_emplace(
        {key.experiment, key.host, key.engine, ranked_by.name()}, comparisons.size());
    if (is_new) comparisons.push_back({&result, &result.experiment_of(point), ranked_by});
    std::vector<Group>& own = comparisons[table->second].groups;
    const size_t group = groups.try_emplace(key, own.size()).first->second;
    own.resize(std::max(own.size(), group + 1));
    own[group].push_back({index, &point, verdicts[index]});
  }
  for (Comparison& comparison : comparisons) name_rows(comparison);
  return comparisons;
}

std::string name_of(const TimeShare& wait) {
  return wait.name + (wait.kind == TimeShare::Kind::inner_spinlock ? "'s spinlock" : "");
}

std::string name_of(const Explanation::Line& line) {
  return line.meaning.empty() ? line.name : line.meaning;
}

std::optional<Contention> most_contended(const Point& point) {
  if (point.locks.empty() || point.locks.front().wait_ns <= 0) return {};
  for (const TimeShare& wait : point.client_time.value_or(std::vector<TimeShare>{})) {
    if (wait.kind != TimeShare::Kind::event) return Contention{name_of(wait), wait.share};
  }
  // Only other processes waited, or the result does not say who did.
  const LockUse& lock = point.locks.front();
  const bool inner = lock.spinlock_wait_ns > lock.wait_ns / 2;
  return Contention{
      name_of({lock.name, inner ? TimeShare::Kind::inner_spinlock : TimeShare::Kind::lock}),
      point.client_time ? std::optional(0.0) : std::nullopt};
}

}  // namespace shmlab
