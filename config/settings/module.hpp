// A module is what one folder adds to shmlab: settings, a part of the segment, background
// processes. A workload is a module that can be run. It brings in the modules that it uses, so
// only workloads are listed anywhere.
#pragma once

#include <memory>

#include "config/settings/setting.hpp"

namespace shmlab {

class Client;
class Draft;
class Part;
class Segment;
class Settings;
class Workload;
struct Process;
struct RunContext;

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
  // The life of a background process. It ends when Client::running() turns false; its latch is set
  // then. It knows only the segment, since it serves every run.
  void (*main)(const Segment&, Client&, const Process&) = nullptr;
  bool outlasts_window = false;  // A run that ends by itself does not wait for its work.
};

// From this release on, until a later change.
struct ReleaseChange {
  std::string_view release;
  const Setting* setting;
  std::string_view value;
};

struct Module {
  std::string_view title;  // Of its settings in the help. Modules may share one.
  std::vector<const Module*> uses = {};
  SettingList settings = {};  // Those that it reads. Several modules may list the same one.
  std::vector<ReleaseChange> releases = {};
  std::unique_ptr<Part> (*part)(Segment&) = nullptr;  // Laid out after those of `uses`.
  std::vector<Role> (*background)(const Settings&) = nullptr;
  void (*defaults)(Draft&) = nullptr;  // Called before those of `uses`.
  // Throws UserError. Unless the module is a workload's own, it also gets a standing daemon's
  // settings, and so reads only those of the segment.
  void (*validate)(const Settings&) = nullptr;
};

// The measurements of real machines that predictions of a workload have been checked against.
enum class Evidence : uint8_t { none, lock_benchmarks, queue_benchmarks, servers, real_code };

struct WorkloadSpec {
  std::string_view name;
  std::string_view summary;
  std::string_view operation;  // What one operation is, in the singular: "transaction".
  std::vector<std::string> columns = {"p99", "fairness"};  // Of a comparison, by default.
  Evidence evidence = Evidence::none;
  Module module;
  SettingList fixed =
      {};  // Settings of its modules that cannot affect it, and keep their defaults.
  std::vector<Role> (*roles)(const Settings&) = nullptr;  // By default, `clients` clients.
  bool (*finite)(const Settings&) = nullptr;  // Whether it ends without `duration` or `ops`.
  std::unique_ptr<Workload> (*make)(const RunContext&);

  // It runs the user's own programs, and so has no segment and no Workload.
  bool is_external() const { return make == nullptr; }
};

// One line of a registry.
struct Strategy {
  std::string_view setting;
  std::string_view name;
  std::string_view summary;
  bool correct;      // False for one that is kept to show a known bug.
  bool native_only;  // It calls the system's own implementation.
  SettingList tunings;
};

// The program supplies these two: from client/workloads/list.def, and from the registries.
const std::vector<const WorkloadSpec*>& all_workloads();
const std::vector<Strategy>& all_strategies();

}  // namespace shmlab
