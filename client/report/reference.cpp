#include "client/report/reference.hpp"

#include <fmt/format.h>

#include <array>

#include "config/base/limits.hpp"
#include "config/base/text.hpp"
#include "config/files/input_file.hpp"
#include "config/settings/command_settings.hpp"
#include "config/settings/run_settings.hpp"

namespace shmlab {
namespace {

const char* type_name(Type type) {
  constexpr std::array names = {"count",         "percent",       "number",    "time",   "size",
                                "size or range", "pages or size", "on or off", "choice", "strategy",
                                "text",          "file",          "NAME=VALUE"};
  static_assert(names.size() == static_cast<size_t>(Type::assignments) + 1);
  return names.at(static_cast<size_t>(type));
}

std::string meaning_of(const Setting& setting) {
  if (setting.in_postgres.empty()) return std::string(setting.help);
  return fmt::format("{}; also called {}", setting.help, setting.in_postgres);
}

Table reference_table(const Section& section) {
  Table table = {{{"setting", Column::key},
                  {"values", Column::text},
                  {"default", Column::text},
                  {"meaning", Column::text}}};
  for (const Setting* listed : section.settings) {
    const Setting& setting = *listed;
    table.rows.push_back(
        {fmt::format("{}{}", setting.name, belongs_to_segment(setting) ? " (segment)" : ""),
         values_taken(setting), std::string(setting.fallback), meaning_of(setting)});
  }
  return table;
}

}  // namespace

std::string values_taken(const Setting& setting) {
  std::vector<std::string> choices;
  if (setting.type == Type::choice) choices = choices_of(setting);
  if (setting.or_file) choices.emplace_back("a file");
  for (const Strategy& strategy : strategies_of(setting.name)) {
    choices.push_back(std::string(strategy.name) + (strategy.correct ? "" : " (wrong)"));
  }
  if (!choices.empty()) return join(choices);
  if (setting.max.empty()) return type_name(setting.type);
  return fmt::format("{}, {} to {}", type_name(setting.type),
                     setting.min.empty() ? "0" : setting.min, setting.max);
}

void add_flag_help(Document& document, const std::function<bool(const Setting&)>& wanted) {
  for (const Section& section : sections()) {
    Table table = {{{"", Column::key}, {"", Column::text}}};
    for (const Setting* listed : section.settings) {
      const Setting& setting = *listed;
      if (!wanted(setting)) continue;
      const std::string fallback =
          setting.fallback.empty() ? "" : fmt::format("; default {}", setting.fallback);
      table.rows.push_back(
          {fmt::format("--{:<16}", setting.name),
           fmt::format("{} [{}{}]", meaning_of(setting), values_taken(setting), fallback)});
    }
    if (!table.rows.empty()) document.heading(std::string(section.title));
    document.table(std::move(table));
  }
}

bool daemon_takes(const Setting& setting) {
  return belongs_to_segment(setting) || &setting == &setting::postgres ||
         &setting == &setting::socket;
}

Document daemon_help() {
  Document document;
  document.preformatted("usage: shmlabd [FILE] [--SETTING VALUE]...");
  document.paragraph(
      "Maps a shared-memory segment and serves it to 'shmlab attach', in the foreground, until "
      "'shmlab stop' or Ctrl-C. FILE is a TOML file of the same settings, which flags override.");
  add_flag_help(document, daemon_takes);
  return document;
}

Document settings_reference() {
  Document document;
  document.heading("Settings");
  document.paragraph("This page is the output of:");
  document.preformatted("shmlab list settings --format markdown");
  document.paragraph(
      "Each setting is a flag and a key of scenario files. A list such as 1,2,8 tries each value, "
      "and "
      "'all' stands for every correct strategy. Times and sizes carry units (200ns, 1.5s, 128MB), "
      "and "
      "sizes are binary. Segment settings belong to a daemon, and 'shmlab attach' inherits them.");
  Table workloads = {
      {{"workload", Column::key}, {"settings besides those of every run", Column::text}}};
  for (const Section& section : sections()) {
    document.heading(std::string(section.title));
    document.table(reference_table(section));
  }
  for (const WorkloadSpec* workload : all_workloads()) {
    workloads.rows.push_back(
        {std::string(workload->name), join(names_of(own_settings_of(*workload)))});
  }
  document.heading("Workloads");
  document.table(std::move(workloads));
  document.heading("Other limits");
  document.table({{{"of", Column::key}, {"limit"}},
                  {{"points in one command", std::to_string(points_max)},
                   {"a line of any input file", spell_size(TextInput::line_bytes_max)},
                   {"a scenario or machine file", spell_size(toml_bytes_max)},
                   {"a saved result", spell_size(result_bytes_max)}}});
  return document;
}

}  // namespace shmlab
