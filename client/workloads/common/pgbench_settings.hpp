// Settings of both the real pgbench and its imitation.
#pragma once

#include "config/settings/setting.hpp"

namespace shmlab {

enum class Script : int8_t { file = Value::a_file, select_only, tpcb_like, simple_update };

namespace setting {

inline constexpr CountSetting scale(
    {.name = "scale",
     .fallback = "10",
     .min = "1",
     .max = "1000000",
     .help = "pgbench's scale factor: 100,000 accounts, or 15MB, a unit"});

inline constexpr ChoiceSetting<Script> script(
    {.name = "script",
     .fallback = "select-only",
     .choices = "select-only tpcb-like simple-update",
     .or_file = true,
     .help = "the transaction; pgbench takes the first two, and mixes them by writes"});

}  // namespace setting

}  // namespace shmlab
