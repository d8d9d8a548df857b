// The list command.

#include <utility>

#include "client/cli/commands.hpp"
#include "client/cli/output.hpp"
#include "client/report/csv_table.hpp"
#include "client/report/html/page.hpp"
#include "client/report/reference.hpp"
#include "config/base/errors.hpp"
#include "config/base/paths.hpp"
#include "config/base/text.hpp"
#include "config/files/toml_file.hpp"
#include "config/settings/releases.hpp"
#include "config/settings/scenario.hpp"
#include "config/settings/wait_events.hpp"

namespace shmlab {
namespace {

using Entries = std::vector<Entry>;

Entry entry(std::string_view name, std::string_view summary) {
  return {std::string(name), std::string(summary)};
}

Entries workloads() {
  Entries entries;
  for (const std::string& name : workload_names()) {
    entries.push_back(entry(name, workload_named(name).summary));
  }
  return entries;
}

std::string text_in(const std::string& path, std::string_view key) {
  return read_toml_file(path)[key].value_or(std::string());
}

Entries data_files(std::string_view kind, std::string_view summary_key) {
  Entries entries;
  for (const std::string& name : data_file_names(kind)) {
    entries.push_back(entry(name, text_in(data_folder(kind) + "/" + name + ".toml", summary_key)));
  }
  return entries;
}

Entries wait_event_scenarios() {
  Entries entries;
  for (const WaitEvent& event : wait_events()) {
    std::string summary = text_in(event.scenario_path(), "title");
    const std::vector<std::string> others(event.other_names.begin(), event.other_names.end());
    if (!others.empty()) summary += fmt::format(" (also {})", join(others));
    entries.push_back(entry(event.full_name(), summary));
  }
  return entries;
}

Entries settings(const SettingList& list) {
  Entries entries;
  for (const Setting* setting : list) {
    Entry::OfSetting details = {values_taken(*setting)};
    if (!setting->fallback.empty()) details.fallback = setting->fallback;
    entries.emplace_back(entry(setting->name, setting->help)).setting = details;
  }
  return entries;
}

Entries strategies(const Setting& setting) {
  Entries entries;
  for (const Strategy& strategy : strategies_of(setting.name)) {
    std::vector<std::string> engines(engine_names.begin(), engine_names.end());
    if (strategy.native_only) engines = {std::string(name_of(Engine::native))};
    entries.emplace_back(entry(strategy.name, strategy.summary)).strategy = {
        engines, strategy.correct, strategy.name == setting.fallback};
  }
  return entries;
}

Entries releases() {
  Entries entries;
  Settings::Values before;
  for (const std::string& release : choices_of(setting::postgres)) {
    std::vector<std::string> changes;
    for (const auto& [setting, value] : release_settings(release)) {
      if (std::exchange(before[setting], value) != value)
        changes.push_back(fmt::format("{}={}", setting->name, value.text));
    }
    entries.push_back(entry(release, changes.empty() ? "as the one before" : join(changes, " ")));
  }
  return entries;
}

struct Topic {
  std::string name;
  std::string summary;
  std::function<Entries()> entries;
};

std::vector<Topic> topics() {
  std::vector<Topic> list = {
      {"workloads", "what the clients can do", workloads},
      {"studies", "built-in scenarios", [] { return data_files("studies", "title"); }},
      {"wait-events", "built-in scenarios that provoke a wait, and compare its cures",
       wait_event_scenarios},
      {"machines", "presets for the model", [] { return data_files("machines", "summary"); }},
      {"settings", "every flag, with its limits", [] { return settings(all_settings()); }},
      {"postgres", "what each release changed", releases}};
  for (const std::string& name : setting_names()) {
    const Setting& setting = setting_named(name);
    if (setting.type != Type::strategy) continue;
    list.push_back(
        {name, "strategies: " + std::string(setting.help), [&] { return strategies(setting); }});
  }
  return list;
}

Table table_of(const std::string& heading, const Entries& entries) {
  Table table = {{{heading, Column::key}, {"summary", Column::text}}};
  for (auto [name, summary, setting, strategy] : entries) {
    if (strategy && !strategy->correct) name += " (wrong)";
    if (strategy && strategy->is_default) name += " (default)";
    if (strategy && strategy->engines.size() == 1) summary += " (native only)";
    if (setting)
      summary += fmt::format(" [{}{}]", setting->values,
                             setting->fallback ? "; default " + *setting->fallback : "");
    table.rows.push_back({name, summary});
  }
  return table;
}

std::vector<CsvRecord> records_of(const Entries& entries) {
  std::vector<CsvRecord> records;
  for (const auto& [name, summary, setting, strategy] : entries) {
    CsvRecord& record = records.emplace_back();
    record.set("name", name);
    record.set("summary", summary);
    if (setting) {
      record.set("values", setting->values);
      record.set("default", setting->fallback.value_or(""));
    }
    if (strategy) {
      record.set("engines", "[\"" + join(strategy->engines, "\",\"") + "\"]");
      record.set_flag("correct", strategy->correct);
      record.set_flag("default", strategy->is_default);
    }
  }
  return records;
}

}  // namespace

static void transfer(Node& node, Entry& entry) {
  node.field("name", entry.name);
  node.field("summary", entry.summary);
  if (entry.setting) {
    node.field("values", entry.setting->values);
    node.field("default", entry.setting->fallback);
  }
  if (entry.strategy) {
    node.field("engines", entry.strategy->engines);
    node.field("correct", entry.strategy->correct);
    node.field("default", entry.strategy->is_default);
  }
}

Entries entries_of(const std::string& word) {
  const std::vector<Topic> all = topics();
  Entries index;
  for (const Topic& topic : all) {
    if (topic.name == word) return topic.entries();
    index.push_back(entry(topic.name, topic.summary));
  }
  if (word.empty()) return index;
  if (const WorkloadSpec* workload = lookup_workload(word))
    return settings(settings_of(*workload, Engine::native));
  if (const Setting* setting = lookup_setting(word)) return settings({setting});
  throw UserError("unknown topic '{}'{} (topics: {})", word, suggestion(word, names_of(all)),
                  join(names_of(all)));
}

int list_command(const Arguments& arguments) {
  const std::string topic = arguments.words.empty() ? "" : lower_case(arguments.words.front());
  const std::string format = arguments.text(setting::format);
  const Entries entries = entries_of(topic);
  if (format == "json") return print(as_json(entries)), 0;
  if (format == "csv") return print(as_csv(records_of(entries))), 0;
  Document document;
  if (topic.empty()) {
    document.table(table_of("workload", workloads()));
    document.table(table_of("study", entries_of("studies")));
  }
  document.table(table_of(topic.empty() ? "shmlab list ..." : topic, entries));
  if (format == "html") return print(as_html(document, "shmlab list " + topic)), 0;
  if (format != "markdown") return print(as_text(document, wants_colour())), 0;
  return print(as_markdown(topic == "settings" ? settings_reference() : document)), 0;
}

}  // namespace shmlab
