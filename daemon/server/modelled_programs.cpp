#include "daemon/server/modelled_programs.hpp"

#include "config/base/text.hpp"

namespace shmlab::sim {
namespace {

// Longer than deadlock_timeout, and than any sleep of a background process that has work.
constexpr Nanoseconds patience = 15 * second;
constexpr Nanoseconds silence_max = 3600 * second;
constexpr Nanoseconds tool_cost_max = 1200 * second;
constexpr Nanoseconds moment_min = 500 * microsecond;

bool is_backend(const Guest& guest) {
  return std::string_view(guest.box->role) == "client backend";
}

}  // namespace

Programs::Id ModelledPrograms::start(Invocation invocation, Kind kind) {
  const Id program =
      guests_.start(std::move(invocation), has_remote_drivers_ && kind == Kind::driver);
  kinds_.push_back(kind);
  if (kind == Kind::driver) first_client_ = guests_.first_of(program).number;
  note_progress();
  return program;
}

void ModelledPrograms::pass_time() {
  const Nanoseconds moment = std::max(moment_min, (guests_.now() - time_at_progress_) / 8);
  guests_.run(guests_.now() + moment, guests_.cost() + second);
  watch();
}

bool ModelledPrograms::is_client(const Guest& guest) const {
  return guest.number > first_client_ && is_backend(guest);
}

// The postmaster and a background process with no work wake now and then, whatever else happens.
bool ModelledPrograms::matters(const Guest& guest) const {
  const Kind kind = kinds_[guest.program];
  if (!guest.box->alive || kind == Kind::idler) return false;
  const bool is_idle =
      guest.is_waiting() && std::string_view(guest.box->wait).starts_with("Activity:");
  return kind != Kind::server || (guest.parent != nullptr && !is_idle);
}

void ModelledPrograms::watch() {
  const Nanoseconds now = guests_.now();
  // Filling or checking a large database is no transaction of the script's.
  const Nanoseconds cost_max =
      std::max(patience_cost_, kinds_.back() == Kind::tool ? tool_cost_max : 0);
  if (guests_.cost() - cost_at_progress_ > cost_max) {
    declare_stuck(
        fmt::format("nothing has finished in {:.3g} s of virtual time, which took the whole budget",
                    static_cast<double>(now - time_at_progress_) / second));
  }
  if (now - time_at_progress_ < patience) return;
  if (now - time_at_progress_ > silence_max)
    declare_stuck("nothing has finished in an hour of virtual time");
  bool any = false;
  for (const Guest& guest : guests_.all()) {
    if (!matters(guest)) continue;
    const bool has_timer = is_backend(guest) && guest.alarm_at != cpu::forever;
    if (!guest.waits_for_ever || has_timer || now - guest.waiting_since < patience) return;
    any = true;
  }
  if (any) declare_stuck("processes sleep with nobody left to wake them");
}

void ModelledPrograms::declare_stuck(const std::string& why) const {
  constexpr size_t names_shown = 4;
  std::map<std::string, std::vector<std::string>> by_activity;
  for (const Guest& guest : guests_.all()) {
    const bool has_no_work =
        guest.is_waiting() && std::string_view(guest.box->wait) == "Client:ClientRead";
    if (matters(guest) && kinds_[guest.program] == Kind::server && !has_no_work) {
      by_activity[guest.activity()].push_back(guest.name());
    }
  }
  Violation stuck = {"stuck", why};
  for (auto& [activity, names] : by_activity) {
    if (const size_t count = names.size(); count > names_shown) {
      names.resize(names_shown);
      names.back() = fmt::format("{} more", count - names_shown + 1);
    }
    stuck.story.push_back(fmt::format("{}: {}", activity, join(names)));
  }
  throw ServerFailure(stuck);
}

}  // namespace shmlab::sim
