#include "client/report/reference.hpp"

#include <fmt/core.h>

#include <array>

#include "config/base/limits.hpp"
#include "config/base/text.hpp"
#include "config/files/input_file.hpp"

namespace shmlab {
namespace {

const char* type_name(Type type) {
  constexpr std::array names = {"count",  "percent",       "number",        "time",
                                "size",   "size or range", "pages or size", "on or off",
                                "choice", "strategy",      "text",          "file"};
  static_assert(names.size() == static_cast<size_t>(Type::file) + 1);
  return names.at(static_cast<size_t>(type));
}

Table reference_table(const Area& area) {
  Table table = {{{"setting", Column::key},
                  {"values", Column::text},
                  {"default", Column::text},
                  {"meaning", Column::text}}};
  for (const Setting& setting : area.settings) {
    table.rows.push_back(
        {fmt::format("{}{}", setting.name, setting.scope == Scope::segment ? " (segment)" : ""),
         values_taken(setting), std::string(setting.fallback), std::string(setting.help)});
  }
  return table;
}

}  // namespace

std::string values_taken(const Setting& setting) {
  std::vector<std::string> choices = setting.choices;
  for (const Strategy& strategy : strategies_of(setting.name)) {
    choices.push_back(std::string(strategy.name) + (strategy.correct ? "" : " (wrong)"));
  }
  if (!choices.empty()) return join(choices);
  if (setting.max.empty()) return type_name(setting.type);
  return fmt::format("{}, {} to {}", type_name(setting.type),
                     setting.min.empty() ? "0" : setting.min, setting.max);
}

void add_flag_help(Document& document, const std::function<bool(const Setting&)>& wanted) {
  for (const Area& area : areas()) {
    Table table = {{{"", Column::key}, {"", Column::text}}};
    for (const Setting& setting : area.settings) {
      if (!wanted(setting)) continue;
      const std::string fallback =
          setting.fallback.empty() ? "" : fmt::format("; default {}", setting.fallback);
      table.rows.push_back(
          {fmt::format("--{:<16}", setting.name),
           fmt::format("{} [{}{}]", setting.help, values_taken(setting), fallback)});
    }
    if (!table.rows.empty()) document.heading(std::string(area.title));
    document.table(std::move(table));
  }
}

bool daemon_takes(const Setting& setting) {
  return setting.scope == Scope::segment || setting.name == "postgres" || setting.name == "socket";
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
  for (const Area& area : areas()) {
    document.heading(std::string(area.title));
    document.table(reference_table(area));
    for (const WorkloadSpec& workload : area.workloads) {
      workloads.rows.push_back(
          {std::string(workload.name), join({workload.settings.begin(), workload.settings.end()})});
    }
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
