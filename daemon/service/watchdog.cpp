#include "daemon/service/watchdog.hpp"

#include <utility>

#include "client/native/host_files.hpp"
#include "config/base/text.hpp"
#include "shm/stats/activity.hpp"

namespace shmlab {
namespace {

constexpr Nanoseconds patience_min = 3 * second;  // A spinlock's back-off sleeps up to one.
constexpr Nanoseconds futile_spin = 20 * millisecond;
constexpr Nanoseconds futile_work = 10 * second;  // Outside any wait, as in a long set-up.

Nanoseconds operation_time(const Settings& settings) {
  Nanoseconds total = 0;
  for (const auto& [setting, value] : settings.values()) {
    if (setting->type == Type::time && !setting->spans_operations) total += value.integer;
  }
  return 4 * total;
}

std::string some_of(std::vector<std::string> names) {
  constexpr size_t shown = 6;
  if (names.size() <= shown) return join(names);
  const size_t more = names.size() - shown;
  names.resize(shown);
  return fmt::format("{} and {} more", join(names), more);
}

}  // namespace

Watchdog::Watchdog(const Settings& settings, Nanoseconds now)
    : operation_time_(operation_time(settings)),
      patience_(patience_min + operation_time_),
      last_progress_at_(now) {
  if (settings.has(setting::rate))
    patience_ += static_cast<Nanoseconds>(second / settings[setting::rate]);
}

Watchdog::Verdict Watchdog::look(Nanoseconds now, uint64_t progress,
                                 std::span<const Child> children) {
  if (std::exchange(progress_, progress) != progress) {
    last_progress_at_ = now;
    cpu_when_quiet_began_.clear();
    return Verdict::live;
  }
  if (cpu_when_quiet_began_.size() != children.size()) {
    cpu_when_quiet_began_.clear();
    for (const Child& child : children) cpu_when_quiet_began_.push_back(child.cpu_time());
  }
  for (size_t position = 0; position < children.size(); ++position) {
    if (can_still_move(children[position], cpu_when_quiet_began_[position])) return Verdict::live;
  }
  return quiet_time(now) < patience_ ? Verdict::suspect : Verdict::stalled;
}

bool Watchdog::can_still_move(const Child& child, Nanoseconds cpu_before) const {
  if (child.gone()) return false;
  const bool waiting = child.stats().waiting_since.get() != ProcStats::not_waiting;
  const Nanoseconds futile = waiting ? futile_spin : futile_work + operation_time_;
  if (child.cpu_time() - cpu_before > futile) return false;
  const char state = process_status(child.pid()).state;
  return state == 'R' || state == 'D';
}

std::vector<std::string> describe_waits(std::span<const Child> children, const Catalog& catalog) {
  struct Parties {
    std::vector<std::string> holders;
    std::vector<std::string> waiters;
    bool is_lock = true;
  };
  std::map<std::string, Parties> by_lock;
  std::vector<std::string> others;
  for (const Child& child : children) {
    if (child.gone()) continue;
    const auto in_mode = [&](const Activity::Lock& lock) {
      const std::string_view mode = name_of(lock.mode);
      return mode.empty() ? child.name() : fmt::format("{} [{}]", child.name(), mode);
    };
    const Activity activity = Activity::of(child.stats(), catalog);
    for (const Activity::Lock& lock : activity.held) {
      by_lock[lock.name()].holders.push_back(in_mode(lock));
    }
    if (const auto& lock = activity.waiting_for) {
      by_lock[lock->name()].waiters.push_back(in_mode(*lock));
      by_lock[lock->name()].is_lock = lock->is_lock;
    } else {
      others.push_back(child.name());
    }
  }

  std::vector<std::string> lines;
  for (const auto& [name, parties] : by_lock) {
    const std::string waiters = parties.waiters.empty() ? "nobody" : some_of(parties.waiters);
    if (!parties.is_lock && parties.holders.empty()) {
      lines.push_back(fmt::format("{} asleep on {}", waiters, name));
    } else {
      lines.push_back(fmt::format("{} is held by {} and waited for by {}", name,
                                  parties.holders.empty() ? "nobody" : some_of(parties.holders),
                                  waiters));
    }
  }
  if (!others.empty()) lines.push_back(some_of(others) + " not waiting for anything");
  return lines;
}

}  // namespace shmlab
