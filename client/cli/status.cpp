// The commands that only talk to a standing daemon: status and stop.
#include <nlohmann/json.hpp>

#include "client/cli/commands.hpp"
#include "client/cli/output.hpp"
#include "client/native/daemon_link.hpp"
#include "client/report/comparison.hpp"
#include "client/report/figures.hpp"
#include "client/report/formats.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

std::string pairs_of(const Json& object) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : object.items()) {
    const bool whole = value.is_number() && value.get<double>() == std::floor(value.get<double>());
    const std::string text = whole               ? fmt::format("{:.0f}", value.get<double>())
                             : value.is_number() ? show_number(value)
                                                 : text_of(value);
    const auto is_wrong = [&](const Strategy& each) { return each.name == text && !each.correct; };
    pairs.push_back(name + "=" + text +
                    (std::ranges::any_of(strategies_of(name), is_wrong) ? " (wrong)" : ""));
  }
  return join(pairs, " ");
}

Document describe_status(const Json& status) {
  Document document;
  document.paragraph(fmt::format("shmlabd {} (pid {}) has been up for {}, with a segment of {}.",
                                 text_of(status.at("version")), text_of(status.at("pid")),
                                 show_time(status.at("uptime_seconds").get<double>() * 1e9),
                                 show_size(status.at("segment_bytes"))));
  document.table({{{"", Column::key}, {"", Column::text}},
                  {{"socket", text_of(status.at("socket"))},
                   {"settings", pairs_of(status.at("settings"))},
                   {"state", pairs_of(status.at("figures"))},
                   {"heap", text_of(status.at("heap").at("allocator"))},
                   {"runs started", text_of(status.at("runs_started"))},
                   {"resets", text_of(status.at("resets"))}}});
  Table runs = {{{"run", Column::key},
                 {"workload", Column::key},
                 {"clients"},
                 {"pid"},
                 {"phase", Column::text},
                 {"age"},
                 {"ops"}}};
  for (const Json& run : status.at("runs")) {
    runs.rows.push_back({text_of(run.at("id")), text_of(run.at("workload")),
                         text_of(run.at("clients")), text_of(run.at("pid")),
                         text_of(run.at("phase")), show_time(run.at("seconds").get<double>() * 1e9),
                         show_number(run.at("ops"))});
  }
  if (runs.rows.empty()) document.paragraph("Nothing is attached.");
  document.table(std::move(runs));
  return document;
}

}  // namespace

int status_command(const Arguments& arguments) {
  const std::string format = arguments.text("format");
  if (format == "csv" || format == "html") {
    throw UserError("--format: status has no {} form; use json", format);
  }
  Channel daemon = connect_to_daemon(arguments.text("socket"));
  const Json status = daemon_status(daemon);
  print(format == "json"       ? as_json(status)
        : format == "markdown" ? as_markdown(describe_status(status))
                               : as_text(describe_status(status), wants_colour()));
  return 0;
}

int stop_command(const Arguments& arguments) {
  Channel daemon = connect_to_daemon(arguments.text("socket"));
  stop_daemon(daemon);
  return 0;
}

}  // namespace shmlab
