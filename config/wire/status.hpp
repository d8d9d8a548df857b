// A daemon's reply to `status`. Counts are totals since each process began.
#pragma once

#include "config/wire/json.hpp"

namespace shmlab {

struct DaemonStatus {
  struct Process {
    std::string name;
    uint64_t pid = 0;
    double ops = 0;
    std::string wait_event;
    std::string wait_mode;
    std::vector<std::string> holds;
  };

  struct Group {
    double ops = 0;
    Figures metrics;
    std::vector<LockUse> locks;
    std::vector<Process> processes;
  };

  struct AttachedRun {
    uint64_t id = 0;
    std::string workload;
    uint64_t clients = 0;
    uint64_t pid = 0;
    std::string phase;
    double seconds = 0;
    SettingValues settings;
    Group totals;
  };

  struct Heap {
    std::string allocator;
    std::optional<uint64_t> allocated_bytes = {};
  };

  uint64_t pid = 0;
  std::string socket;
  std::string version;
  double uptime_seconds = 0;
  SettingValues settings;
  uint64_t segment_bytes = 0;
  Heap heap;
  uint64_t runs_started = 0;
  uint64_t resets = 0;
  Figures figures;  // The state of the parts.
  std::vector<AttachedRun> runs;
  Group background;
};

void transfer(Node& node, DaemonStatus& status);

inline void to_json(Json& json, const DaemonStatus& status) { write_json(json, status); }

}  // namespace shmlab
