#include "client/cli/top_view.hpp"

#include <fmt/format.h>

#include "client/report/figures.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

// A run, or the background, in two replies. A run that has just come has grown from nothing.
struct Group {
  std::string name;
  const DaemonStatus::AttachedRun* run;  // Null for the background.
  const DaemonStatus::Group& now;
  DaemonStatus::Group before;
  double seconds;

  // The totals of a process go with it, so a sum can fall.
  double rate(double total, double earlier) const {
    return std::max(total - earlier, 0.0) / seconds;
  }
};

// The entry with the same key, or a blank one.
template <typename Entry>
Entry counterpart(const std::vector<Entry>& entries, const Entry& entry, auto key) {
  const auto found = std::ranges::find(entries, entry.*key, key);
  return found == entries.end() ? Entry{} : *found;
}

std::vector<Group> groups_of(const DaemonStatus& before, const DaemonStatus& now) {
  std::vector<Group> groups;
  for (const DaemonStatus::AttachedRun& run : now.runs) {
    const auto earlier = counterpart(before.runs, run, &DaemonStatus::AttachedRun::id);
    groups.push_back(
        {std::to_string(run.id), &run, run.totals, earlier.totals, run.seconds - earlier.seconds});
  }
  groups.push_back({"-", nullptr, now.background, before.background,
                    now.uptime_seconds - before.uptime_seconds});
  return groups;
}

Table runs_table(const std::vector<Group>& groups) {
  Table table = {{{"run", Column::key},
                  {"workload", Column::key},
                  {"clients"},
                  {"phase", Column::text},
                  {"age"},
                  {"ops/s"}}};
  for (const Group& group : groups) {
    if (group.run == nullptr) continue;
    table.rows.push_back({group.name, group.run->workload, std::to_string(group.run->clients),
                          group.run->phase, show_time(group.run->seconds * 1e9),
                          show_number(group.rate(group.now.ops, group.before.ops))});
  }
  return table;
}

// Each figure is for one second.
std::vector<LockUse> hottest_locks(const std::vector<Group>& groups) {
  constexpr size_t count_max = 5;
  std::vector<LockUse> locks;
  for (const Group& group : groups) {
    for (const LockUse& lock : group.now.locks) {
      const LockUse earlier = counterpart(group.before.locks, lock, &LockUse::name);
      auto sum = std::ranges::find(locks, lock.name, &LockUse::name);
      if (sum == locks.end()) sum = locks.insert(sum, {lock.name});
      for (const auto total :
           {&LockUse::acquires, &LockUse::contended, &LockUse::sleeps, &LockUse::wait_ns}) {
        (*sum).*total += group.rate(lock.*total, earlier.*total);
      }
    }
  }
  std::erase_if(locks, [](const LockUse& lock) { return lock.acquires + lock.wait_ns == 0; });
  std::ranges::stable_sort(locks, std::greater{}, [](const LockUse& lock) {
    return std::pair(lock.wait_ns, lock.acquires);
  });
  locks.resize(std::min(locks.size(), count_max));
  return locks;
}

Table locks_table(const std::vector<Group>& groups) {
  Table table = {{{"hottest locks", Column::key},
                  {"acquires/s"},
                  {"contended"},
                  {"sleeps/s"},
                  {"mean waiters"}}};
  for (const LockUse& lock : hottest_locks(groups)) {
    const double share = lock.acquires > 0 ? std::min(lock.contended / lock.acquires, 1.0) : 0;
    table.rows.push_back({lock.name, show_number(lock.acquires), show_percent(share),
                          show_number(lock.sleeps), fmt::format("{:.2f}", lock.wait_ns / 1e9)});
  }
  return table;
}

std::string listed(std::string_view title, const Figures& totals) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : totals) {
    if (value > 0) pairs.push_back(name + "=" + show_number(value));
  }
  return pairs.empty() ? "" : fmt::format("{}: {}", title, join(pairs, " "));
}

Figures counter_rates(const std::vector<Group>& groups) {
  Figures rates;
  for (const Group& group : groups) {
    for (const auto& [name, total] : group.now.metrics) {
      rates[name] += group.rate(
          total, group.before.metrics.contains(name) ? group.before.metrics.at(name) : 0);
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
  Figures by_event;
  size_t count = 0;
  for (const Group& group : groups) {
    for (const DaemonStatus::Process& process : group.now.processes) {
      ++by_event[process.wait_event.empty() ? "running" : process.wait_event];
      if (++count > rows_max) continue;
      const auto earlier =
          counterpart(group.before.processes, process, &DaemonStatus::Process::pid);
      const std::vector<std::string>& holds = process.holds;
      const std::string newest = holds.empty() ? "" : holds.back();
      table.rows.push_back({group.name, process.name, std::to_string(process.pid),
                            show_number(group.rate(process.ops, earlier.ops)), process.wait_event,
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

Document describe_activity(const DaemonStatus& before, const DaemonStatus& now,
                           size_t process_rows_max) {
  const std::vector<Group> groups = groups_of(before, now);
  Document document;
  document.heading(fmt::format("shmlabd (pid {}), up {}, {} resets", now.pid,
                               show_time(now.uptime_seconds * 1e9), now.resets));
  if (now.runs.empty()) document.paragraph("Nothing is attached.");
  document.table(runs_table(groups));
  document.table(locks_table(groups));
  document.paragraph(listed("Each second", counter_rates(groups)));
  document.paragraph(listed("State", now.figures));
  add_processes(document, groups, process_rows_max);
  return document;
}

}  // namespace shmlab
