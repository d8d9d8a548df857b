// The wait events that have a built-in scenario, and the ways in which people spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shmlab {

struct WaitEvent {
  std::string_view type;  // As pg_stat_activity has these two.
  std::string_view name;
  std::vector<std::string_view> other_names = {};  // In other releases.

  std::string full_name() const;  // "LWLock:WALInsert"
  std::string scenario_path() const;
};

const std::vector<WaitEvent>& wait_events();

// Takes any release's name, in any letter case, with or without its type. Gives null for what is no
// wait event at all, and throws UserError for one that has no scenario.
const WaitEvent* lookup_wait_event(std::string_view text);

}  // namespace shmlab
