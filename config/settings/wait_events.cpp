#include "config/settings/wait_events.hpp"

#include <algorithm>

#include "config/base/errors.hpp"
#include "config/base/paths.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

bool is_one_of(const std::string& lower, const std::vector<std::string_view>& names) {
  return std::ranges::any_of(names,
                             [&](std::string_view name) { return lower_case(name) == lower; });
}

// 9.6 had two types of LWLock, and from 19 content locks have a type of their own.
bool has_type(const WaitEvent& event, const std::string& type) {
  if (type == "buffer") return event.name == "BufferContent";
  return lower_case(event.type) ==
         (is_one_of(type, {"LWLockNamed", "LWLockTranche"}) ? "lwlock" : type);
}

// Most are in CamelCase, as no workload or study is. The rest are heavyweight locks, and the
// tranches of releases before 13.
bool looks_like_an_event(std::string_view name) {
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const auto capitals = std::ranges::count_if(name, is_upper);
  return (capitals >= 2 && capitals < std::ssize(name)) ||
         is_one_of(lower_case(name), {"advisory",
                                      "applytransaction",
                                      "extend",
                                      "frozenid",
                                      "object",
                                      "page",
                                      "relation",
                                      "spectoken",
                                      "tuple",
                                      "userlock",
                                      "virtualxid",
                                      "async",
                                      "buffer_io",
                                      "clog",
                                      "commit_timestamp",
                                      "multixact_member",
                                      "multixact_offset",
                                      "oldserxid",
                                      "predicate_lock_manager",
                                      "proc",
                                      "replication_origin",
                                      "replication_slot_io",
                                      "subtrans"});
}

}  // namespace

std::string WaitEvent::full_name() const { return fmt::format("{}:{}", type, name); }

std::string WaitEvent::scenario_path() const {
  return fmt::format("{}/{}.toml", data_folder("wait-events"), name);
}

const std::vector<WaitEvent>& wait_events() {
  static const std::vector<WaitEvent> events = {
      {"LWLock", "BufferContent", {"buffer_content", "BufferExclusive", "BufferShared"}},
      {"LWLock", "BufferMapping", {"buffer_mapping"}},
      {"LWLock", "LockManager", {"lock_manager"}},
      {"LWLock", "NotifyQueue", {"AsyncQueueLock"}},
      {"LWLock", "ProcArray", {"ProcArrayLock"}},
      {"LWLock", "SubtransSLRU", {"SubtransControlLock"}},
      {"LWLock", "WALInsert", {"wal_insert"}},
      {"LWLock", "WALWrite", {"WALWriteLock"}},
      {"LWLock", "XactSLRU", {"CLogControlLock"}},
      {"Lock", "transactionid"}};
  return events;
}

const WaitEvent* lookup_wait_event(std::string_view text) {
  const size_t colon = text.find(':');
  const bool is_typed = colon != text.npos;
  const std::string_view name = trim(is_typed ? text.substr(colon + 1) : text);
  std::vector<std::string> names;
  for (const WaitEvent& event : wait_events()) {
    names.push_back(lower_case(is_typed ? event.full_name() : std::string(event.name)));
    if (is_typed && !has_type(event, lower_case(trim(text.substr(0, colon))))) continue;
    if (lower_case(name) == lower_case(event.name) ||
        is_one_of(lower_case(name), event.other_names))
      return &event;
  }
  if (!is_typed && !looks_like_an_event(name)) return nullptr;
  throw UserError(
      "the wait event '{}' is not modelled by a scenario: see 'shmlab list wait-events'. Any run "
      "names the waits that it meets, and the workload 'server' is a real PostgreSQL{}",
      text, suggestion(text, names));
}

}  // namespace shmlab
