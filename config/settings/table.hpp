// Every setting and workload is declared once, in a file of config/areas/. Flags, scenario keys,
// validation, help, completions, result columns and the reference page all read this table.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shmlab {

class Draft;
class Settings;

enum class Engine : uint8_t { native, model, checker };
std::string_view name_of(Engine engine);

// One line of a registry in config/strategies/.
struct Strategy {
  std::string_view setting;
  std::string_view name;
  std::string_view summary;
  bool correct;      // False for one that is kept to show a known bug.
  bool native_only;  // It calls the system's own implementation.
};

enum class Type : uint8_t {
  count,
  percent,
  number,
  time,
  size,
  size_range,  // A size, or two joined by "-".
  pages,       // A count of pages, or a size.
  flag,        // on or off.
  choice,      // One of `choices`.
  strategy,    // A line of config/strategies/NAME.txt.
  text,
  file,
};

enum class Scope : uint8_t {
  run,      // Each run has its own.
  segment,  // The daemon's; `attach` inherits it.
  command,  // Says what to do with results, and never appears in them.
};

struct Setting {
  std::string_view name;
  Type type;
  Scope scope = Scope::run;
  std::string_view fallback = {};  // The default; empty when there is none.
  std::string_view min = {};       // Limits are spelt like values. Numbers need a `max`.
  std::string_view max = {};
  std::vector<std::string> choices = {};
  bool compared_as_strategy = false;  // Points that differ in it are ranked against each other.
  std::string_view help;
};

bool is_strategy(const Setting& setting);

enum class RoleKind : uint8_t {
  client,      // Makes the operations; fairness is computed over these.
  helper,      // Any other process of the run, such as a listener.
  idle,        // Takes a process slot, but no process runs in it.
  background,  // Belongs to the segment and serves all runs, such as the bgwriter.
};

struct Role {
  std::string_view name;
  RoleKind kind;
  int64_t count;
};

using Names = std::vector<std::string_view>;
Names operator+(Names left, const Names& right);

struct WorkloadSpec {
  std::string_view name;
  std::string_view summary;
  std::string_view operation;  // What one operation is, in the singular: "transaction".
  Names parts = {};            // The parts of the segment that it uses: see shm/segment/parts.cpp.
  Names settings = {};         // Those that affect it, besides the ones of every run.
  void (*defaults)(Draft&) = nullptr;                     // Where they differ from the table's.
  void (*validate)(const Settings&) = nullptr;            // Throws UserError.
  std::vector<Role> (*roles)(const Settings&) = nullptr;  // By default, `clients` clients.
  bool (*finite)(const Settings&) = nullptr;  // Whether it ends without `duration` or `ops`.
};

struct Area {
  std::string_view title;
  std::vector<Setting> settings = {};
  std::vector<WorkloadSpec> workloads = {};
  void (*validate_segment)(const Settings&) = nullptr;  // Refuses strategies that cannot combine.
};

const std::vector<Area>& areas();
std::vector<std::string> setting_names();
std::vector<std::string> workload_names();
std::span<const Strategy> all_strategies();
std::vector<Strategy> strategies_of(std::string_view setting);

// The lookups return null for an unknown name; the others throw a UserError with a suggestion.
const Setting* lookup_setting(std::string_view name);
const WorkloadSpec* lookup_workload(std::string_view name);
const Setting& setting_named(std::string_view name);
const WorkloadSpec& workload_named(std::string_view name);

// The values that a choice, flag or strategy setting takes.
std::vector<std::string> choices_of(const Setting& setting);

// Every setting that can affect a workload on an engine.
Names settings_of(const WorkloadSpec& workload, Engine engine);

}  // namespace shmlab
