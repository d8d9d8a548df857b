// The list command.
#include <nlohmann/json.hpp>

#include "client/cli/commands.hpp"
#include "client/cli/output.hpp"
#include "client/report/formats.hpp"
#include "client/report/html/page.hpp"
#include "client/report/reference.hpp"
#include "config/base/errors.hpp"
#include "config/base/paths.hpp"
#include "config/base/text.hpp"
#include "config/files/toml_file.hpp"
#include "config/settings/releases.hpp"
#include "config/settings/scenario.hpp"

namespace shmlab {
namespace {

using Entries = std::vector<Json>;  // Each has at least `name` and `summary`.

Json entry(std::string_view name, std::string_view summary) {
  return {{"name", name}, {"summary", summary}};
}

Entries workloads() {
  Entries entries;
  for (const std::string& name : workload_names()) {
    entries.push_back(entry(name, workload_named(name).summary));
  }
  return entries;
}

Entries data_files(std::string_view kind, std::string_view summary_key) {
  Entries entries;
  for (const std::string& name : data_file_names(kind)) {
    const toml::table table = read_toml_file(data_folder(kind) + "/" + name + ".toml");
    entries.push_back(entry(name, table[summary_key].value_or(std::string())));
  }
  return entries;
}

Entries settings(const Names& names) {
  Entries entries;
  for (const std::string_view name : names) {
    const Setting& setting = setting_named(name);
    entries.push_back(entry(name, setting.help));
    entries.back().update(
        {{"values", values_taken(setting)},
         {"default", setting.fallback.empty() ? Json() : Json(setting.fallback)}});
  }
  return entries;
}

Entries all_settings() {
  const std::vector<std::string> names = setting_names();
  return settings({names.begin(), names.end()});
}

Entries strategies(const Setting& setting) {
  Entries entries;
  for (const Strategy& strategy : strategies_of(setting.name)) {
    entries.push_back(entry(strategy.name, strategy.summary));
    entries.back().update(
        {{"engines", strategy.native_only ? Json::array({"native"})
                                          : Json::array({"native", "model", "checker"})},
         {"correct", strategy.correct},
         {"default", strategy.name == setting.fallback}});
  }
  return entries;
}

Entries releases() {
  Entries entries;
  ReleaseSettings before;
  for (const std::string& release : release_names()) {
    std::vector<std::string> changes;
    for (const auto& [name, text] : release_settings(release)) {
      if (std::exchange(before[name], text) != text)
        changes.push_back(fmt::format("{}={}", name, text));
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
      {"machines", "presets for the model", [] { return data_files("machines", "summary"); }},
      {"settings", "every flag, with its limits", all_settings},
      {"postgres", "what each release changed", releases}};
  for (const std::string& name : setting_names()) {
    const Setting& setting = setting_named(name);
    if (setting.type != Type::strategy) continue;
    list.push_back(
        {name, "strategies: " + std::string(setting.help), [&] { return strategies(setting); }});
  }
  return list;
}

Entries entries_on(const std::string& word) {
  const std::vector<Topic> all = topics();
  Entries index;
  for (const Topic& topic : all) {
    if (topic.name == word) return topic.entries();
    index.push_back(entry(topic.name, topic.summary));
  }
  if (word.empty()) return index;
  if (const WorkloadSpec* workload = lookup_workload(word)) {
    return settings(settings_of(*workload, Engine::native));
  }
  if (lookup_setting(word) != nullptr) return settings({word});
  throw UserError("unknown topic '{}'{} (topics: {})", word, suggestion(word, names_of(all)),
                  join(names_of(all)));
}

Table table_of(const std::string& heading, const Entries& entries) {
  Table table = {{{heading, Column::key}, {"summary", Column::text}}};
  for (const Json& each : entries) {
    std::string name = each.at("name");
    std::string summary = each.at("summary");
    const Json fallback = each.value("default", Json());
    if (!each.value("correct", true)) name += " (wrong)";
    if (fallback == true) name += " (default)";
    if (each.contains("engines") && each.at("engines").size() == 1) summary += " (native only)";
    if (each.contains("values")) {
      summary +=
          fmt::format(" [{}{}]", each.value("values", ""),
                      fallback.is_string() ? "; default " + fallback.get<std::string>() : "");
    }
    table.rows.push_back({name, summary});
  }
  return table;
}

}  // namespace

std::vector<Entry> entries_of(const std::string& topic) {
  std::vector<Entry> entries;
  for (const Json& each : entries_on(topic))
    entries.push_back({each.at("name"), each.at("summary")});
  return entries;
}

int list_command(const Arguments& arguments) {
  const std::string topic = arguments.words.empty() ? "" : lower_case(arguments.words.front());
  const std::string format = arguments.text("format");
  const Entries entries = entries_on(topic);
  if (format == "json") return print(as_json(entries)), 0;
  if (format == "csv") return print(as_csv(entries)), 0;
  Document document;
  if (topic.empty()) {
    document.table(table_of("workload", workloads()));
    document.table(table_of("study", entries_on("studies")));
  }
  document.table(table_of(topic.empty() ? "shmlab list ..." : topic, entries));
  if (format == "html") return print(as_html(document, "shmlab list " + topic)), 0;
  if (format != "markdown") return print(as_text(document, wants_colour())), 0;
  return print(as_markdown(topic == "settings" ? settings_reference() : document)), 0;
}

}  // namespace shmlab
