#include "client/cli/top_view.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "client/report/figures.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using Totals = std::map<std::string, double>;

// A run, or the background, in two replies. A run that has just come has grown from nothing.
struct Group {
  std::string name;
  const Json& now;
  Json before;
  double seconds;
};

std::vector<Group> groups_of(const Json& before, const Json& now) {
  const double seconds =
      now.at("uptime_seconds").get<double>() - before.at("uptime_seconds").get<double>();
  std::vector<Group> groups;
  for (const Json& run : now.at("runs")) {
    Group group = {run.at("id").dump(), run, Json::object(), run.at("seconds")};
    for (const Json& earlier : before.at("runs")) {
      if (earlier.at("id") != run.at("id")) continue;
      group.before = earlier;
      group.seconds = seconds;
    }
    groups.push_back(std::move(group));
  }
  groups.push_back({"-", now.at("background"), before.at("background"), seconds});
  return groups;
}

// The totals of a process go with it, so a sum can fall.
double rate(const Json& now, const Json& before, const std::string& key, double seconds) {
  return std::max(now.at(key).get<double>() - before.value(key, 0.0), 0.0) / seconds;
}

Json earlier_entry(const Group& group, const char* list, const char* key, const Json& entry) {
  if (group.before.contains(list)) {
    for (const Json& earlier : group.before.at(list)) {
      if (earlier.at(key) == entry.at(key)) return earlier;
    }
  }
  return Json::object();
}

Table runs_table(const std::vector<Group>& groups) {
  Table table = {{{"run", Column::key},
                  {"workload", Column::key},
                  {"clients"},
                  {"phase", Column::text},
                  {"age"},
                  {"ops/s"}}};
  for (const Group& group : groups) {
    if (!group.now.contains("workload")) continue;
    table.rows.push_back({group.name, group.now.at("workload").get<std::string>(),
                          group.now.at("clients").dump(), group.now.at("phase").get<std::string>(),
                          show_time(group.now.at("seconds").get<double>() * 1e9),
                          show_number(rate(group.now, group.before, "ops", group.seconds))});
  }
  return table;
}

Table locks_table(const std::vector<Group>& groups) {
  constexpr size_t rows_max = 5;
  std::map<std::string, Totals> by_name;
  for (const Group& group : groups) {
    for (const Json& lock : group.now.at("locks")) {
      const Json earlier = earlier_entry(group, "locks", "name", lock);
      for (const char* key : {"acquires", "contended", "sleeps", "wait_ns"}) {
        by_name[lock.at("name")][key] += rate(lock, earlier, key, group.seconds);
      }
    }
  }
  std::vector<std::pair<std::string, Totals>> locks(by_name.begin(), by_name.end());
  std::erase_if(locks,
                [](auto& lock) { return lock.second["acquires"] + lock.second["wait_ns"] == 0; });
  std::ranges::stable_sort(locks, std::greater{}, [](const auto& lock) {
    return std::pair(lock.second.at("wait_ns"), lock.second.at("acquires"));
  });
  locks.resize(std::min(locks.size(), rows_max));
  Table table = {{{"hottest locks", Column::key},
                  {"acquires/s"},
                  {"contended"},
                  {"sleeps/s"},
                  {"mean waiters"}}};
  for (auto& [name, each] : locks) {
    const double share =
        each["acquires"] > 0 ? std::min(each["contended"] / each["acquires"], 1.0) : 0;
    table.rows.push_back({name, show_number(each["acquires"]), show_percent(share),
                          show_number(each["sleeps"]),
                          fmt::format("{:.2f}", each["wait_ns"] / 1e9)});
  }
  return table;
}

std::string listed(std::string_view title, const Totals& totals) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : totals) {
    if (value > 0) pairs.push_back(name + "=" + show_number(value));
  }
  return pairs.empty() ? "" : fmt::format("{}: {}", title, join(pairs, " "));
}

Totals counter_rates(const std::vector<Group>& groups) {
  Totals rates;
  for (const Group& group : groups) {
    const Json& metrics = group.now.at("metrics");
    const Json earlier = group.before.value("metrics", Json::object());
    for (const auto& [name, value] : metrics.items()) {
      rates[name] += rate(metrics, earlier, name, group.seconds);
    }
  }
  return rates;
}

void add_processes(Document& document, const std::vector<Group>& groups, size_t rows_max) {
  Table table = {{{"run", Column::key},
                  {"process", Column::key},
                  {"pid"},
                  {"ops/s"},
                  {"wait event", Column::text},
                  {"holds", Column::text}}};
  Totals by_event;
  size_t count = 0;
  for (const Group& group : groups) {
    for (const Json& process : group.now.at("processes")) {
      const auto event = process.at("wait_event").get<std::string>();
      ++by_event[event.empty() ? "running" : event];
      if (++count > rows_max) continue;
      const Json earlier = earlier_entry(group, "processes", "pid", process);
      const Json& holds = process.at("holds");
      const std::string newest = holds.empty() ? "" : holds.back().get<std::string>();
      table.rows.push_back({group.name, process.at("name").get<std::string>(),
                            process.at("pid").dump(),
                            show_number(rate(process, earlier, "ops", group.seconds)), event,
                            newest.substr(0, newest.find(' ')) +
                                (holds.size() > 1 ? fmt::format(" +{}", holds.size() - 1) : "")});
    }
  }
  document.paragraph(listed(fmt::format("{} processes", count), by_event));
  document.table(std::move(table));
  if (count > rows_max)
    document.paragraph(fmt::format("and {} more", count - rows_max), Tone::faint);
}

}  // namespace

Document describe_activity(const Json& before, const Json& now, size_t process_rows_max) {
  const std::vector<Group> groups = groups_of(before, now);
  Document document;
  document.heading(fmt::format("shmlabd (pid {}), up {}, {} resets", now.at("pid").dump(),
                               show_time(now.at("uptime_seconds").get<double>() * 1e9),
                               now.at("resets").dump()));
  if (now.at("runs").empty()) document.paragraph("Nothing is attached.");
  document.table(runs_table(groups));
  document.table(locks_table(groups));
  document.paragraph(listed("Each second", counter_rates(groups)));
  document.paragraph(listed("State", now.at("figures").get<Totals>()));
  add_processes(document, groups, process_rows_max);
  return document;
}

}  // namespace shmlab
