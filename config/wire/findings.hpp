// What the model and the checker say beyond figures.
#pragma once

#include <optional>
#include <vector>

#include "config/wire/metric.hpp"

namespace shmlab {

struct Violation {
  static constexpr const char* could_not_run = "error";  // The kind that is no broken invariant.

  std::string kind;
  std::string message;
  std::string replay = {};              // The checker's token for the failing schedule.
  std::vector<std::string> story = {};  // Lines that explain it: a schedule, or who held what.
};
using Violations = std::vector<Violation>;

// Why a prediction came out as it did, and how far to trust it.
struct Explanation {
  struct Cost {
    std::string name;
    double transfers = 0;
    double failed_cas = 0;
    double time_lost_ns = 0;
  };
  struct Line : Cost {                // Named by the field that was fought over.
    std::string meaning;              // In a user's words, if the name is not.
    std::vector<std::string> fields;  // Those that it was fetched for.
    std::string code;                 // In a real program, the function that lost most time on it.
    double false_transfers = 0;
    bool false_sharing = false;
  };
  struct Structure : Cost {
    double lines = 0;
  };
  // Of the clients' time.
  struct Shares {
    double work = 0;
    double transfers = 0;
    double spinning = 0;
    double sleeping = 0;
    double waiting_for_cpu = 0;
  };

  std::string machine;
  uint64_t cpus = 0;
  std::string basis;
  std::string accuracy;              // Of the machine.
  std::string error;                 // Of the model, on this kind of work.
  std::optional<double> resolution;  // The least ratio whose direction is to be trusted.
  std::optional<double> fitted_error_percent;
  std::optional<double> held_out_error_percent;
  uint64_t accesses = 0;
  Shares time_split;
  std::vector<Line> hottest_lines;
  std::vector<Structure> hottest_structures;
};

// What the checker searched.
struct CheckReport {
  enum class Search : uint8_t { pct, exhaustive, replay, complete };

  // A complete search, of the point itself or of the smallest configuration of its workload.
  struct Proof {
    enum class Outcome : uint8_t { proved, failed, out_of_budget, schedule_too_long };

    Outcome outcome = Outcome::proved;
    uint64_t clients = 0;
    std::optional<uint64_t> ops = {};  // Of each client.
    uint64_t schedules = 0;
    bool every_draw = true;               // Otherwise some of the work came from the seed.
    std::vector<std::string> omits = {};  // What even a finished search leaves out.
  };

  // One fence or ordering, and what happened without it.
  struct Barrier {
    enum class Need : uint8_t { none_found, no_effect, needed, not_needed };

    std::string source;
    std::string operation;
    std::string order;
    Need verdict = Need::none_found;
    uint64_t schedules = 0;
    std::optional<Violation> violation = {};
    std::string enough = {};  // A weaker order with which nothing failed.
    bool enough_proved = false;
  };

  Search search = Search::pct;
  uint64_t schedules = 0;
  uint64_t steps = 0;
  bool complete = false;
  bool proved = false;  // No schedule of this very point fails, within what `proof` says.
  std::optional<Proof> proof = {};
  Figures totals;  // The workload's counters, over all schedules.
  std::optional<std::vector<Barrier>> barriers = {};
};

}  // namespace shmlab
