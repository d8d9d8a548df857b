// The commands that only talk to a standing daemon: status and stop.

#include "client/cli/commands.hpp"
#include "client/cli/output.hpp"
#include "client/native/daemon_link.hpp"
#include "client/report/figures.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

std::string pairs_of(const SettingValues& settings) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : settings) {
    const auto is_wrong = [&text = value.text](const Strategy& each) {
      return each.name == text && !each.correct;
    };
    pairs.push_back(name + "=" + value.text +
                    (std::ranges::any_of(strategies_of(name), is_wrong) ? " (wrong)" : ""));
  }
  return join(pairs, " ");
}

std::string pairs_of(const Figures& figures) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : figures) {
    pairs.push_back(name + "=" +
                    (value == std::floor(value) ? Scalar::of(value).text : show_number(value)));
  }
  return join(pairs, " ");
}

Document describe_status(const DaemonStatus& status) {
  Document document;
  document.paragraph(fmt::format("shmlabd {} (pid {}) has been up for {}, with a segment of {}.",
                                 status.version, status.pid, show_time(status.uptime_seconds * 1e9),
                                 show_size(static_cast<double>(status.segment_bytes))));
  document.table({{{"", Column::key}, {"", Column::text}},
                  {{"socket", status.socket},
                   {"settings", pairs_of(status.settings)},
                   {"state", pairs_of(status.figures)},
                   {"heap", status.heap.allocator},
                   {"runs started", std::to_string(status.runs_started)},
                   {"resets", std::to_string(status.resets)}}});
  Table runs = {{{"run", Column::key},
                 {"workload", Column::key},
                 {"clients"},
                 {"pid"},
                 {"phase", Column::text},
                 {"age"},
                 {"ops"}}};
  for (const DaemonStatus::AttachedRun& run : status.runs) {
    runs.rows.push_back({std::to_string(run.id), run.workload, std::to_string(run.clients),
                         std::to_string(run.pid), run.phase, show_time(run.seconds * 1e9),
                         show_number(run.totals.ops)});
  }
  if (runs.rows.empty()) document.paragraph("Nothing is attached.");
  document.table(std::move(runs));
  return document;
}

}  // namespace

int status_command(const Arguments& arguments) {
  const std::string format = arguments.text(setting::format);
  if (format == "csv" || format == "html") {
    throw UserError("--format: status has no {} form; use json", format);
  }
  Channel daemon = connect_to_daemon(arguments.text(setting::socket));
  const DaemonStatus status = daemon_status(daemon);
  print(format == "json"       ? as_json(status)
        : format == "markdown" ? as_markdown(describe_status(status))
                               : as_text(describe_status(status), wants_colour()));
  return 0;
}

int stop_command(const Arguments& arguments) {
  Channel daemon = connect_to_daemon(arguments.text(setting::socket));
  stop_daemon(daemon);
  return 0;
}

}  // namespace shmlab
