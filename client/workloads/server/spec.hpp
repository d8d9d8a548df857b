// The settings of a real PostgreSQL. client/server/ builds it, and daemon/server/ runs it.
#pragma once

#include <optional>

#include "client/workloads/common/pgbench_settings.hpp"
#include "client/workloads/common/settings.hpp"
#include "client/workloads/pool/settings.hpp"
#include "config/base/text.hpp"
#include "config/settings/assignments.hpp"
#include "config/settings/settings.hpp"
#include "shm/buffers/settings.hpp"

namespace shmlab {

// In a list of patches, revisions or flags, "none" stands for going without.
inline std::optional<std::string> unless_none(const Settings& settings, const Setting& setting) {
  if (!settings.has(setting) || lower_case(settings.text(setting)) == "none") return {};
  return settings.text(setting);
}

namespace setting {

inline constexpr FileSetting tree(
    {.name = "tree",
     .compared_as_strategy = true,
     .help = "PostgreSQL's source, 13 or later: a folder or a tarball"});

inline constexpr TextSetting revision(
    {.name = "revision",
     .compared_as_strategy = true,
     .help = "a commit, branch or tag of a git tree; none is the files as they stand"});

inline constexpr FileSetting patch(
    {.name = "patch",
     .compared_as_strategy = true,
     .help = "applied to a copy of the tree: a file, a folder that holds a series, or none"});

inline constexpr TextSetting configure({.name = "configure",
                                        .compared_as_strategy = true,
                                        .help = "more flags for the tree's configure, or none"});

inline constexpr AssignmentsSetting set(
    {.name = "set",
     .compared_as_strategy = true,
     .repeatable = true,
     .help =
         "a server setting, as NAME=VALUE[,VALUE]; may be repeated; quote a value with a comma"});

inline constexpr FileSetting init(
    {.name = "init", .help = "an SQL file that fills the database, in place of pgbench -i"});

inline constexpr ChoiceSetting<std::string> protocol({.name = "protocol",
                                                      .fallback = "prepared",
                                                      .choices = "prepared simple extended",
                                                      .help = "how pgbench sends its statements"});

inline constexpr CountSetting age(
    {.name = "age",
     .fallback = "50000",
     .max = "1000000000",
     .help = "transactions that a script which writes runs natively first, to age its tables"});

inline constexpr TimeSetting budget(
    {.name = "budget",
     .fallback = "3min",
     .min = "1s",
     .max = "24h",
     .spans_operations = true,
     .help = "host CPU time that a prediction without a duration may take, over all its seeds"});

inline constexpr FlagSetting run_ahead(
    {.name = "run-ahead",
     .fallback = "on",
     .help = "let processes run through atomic operations whose order cannot matter; off is "
             "slower, and checks that"});

}  // namespace setting

inline Assignments server_settings_in(const Settings& settings) {
  return settings.has(setting::set) ? parse_assignments(settings[setting::set]) : Assignments{};
}

}  // namespace shmlab
