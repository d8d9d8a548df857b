// A scenario file, a built-in study or a bare workload: docs/scenarios.md describes the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/settings/resolve.hpp"

namespace shmlab {

// One setting with the values to try, each of which has passed the setting's checks.
struct Axis {
  std::string name;
  std::vector<std::string> values;
  std::string origin = {};            // "FILE:LINE", or empty for a flag.
  std::optional<Engine> engine = {};  // Set if it comes from that engine's own table.
  bool given_as_size = false;         // It counts pages, but was written as in "1GB".
};

// Checks each value and makes it canonical. "all" stands for a setting's correct strategies.
Axis make_axis(const std::string& name, const std::vector<std::string>& texts,
               const std::string& origin);

// Someone else's figure, for the points whose settings match `where`.
struct Published {
  std::vector<Given> where;
  std::optional<double> value;
  std::string text;  // For a finding that is not a number.
};

struct ScenarioStep {
  std::string label;
  std::string workload;
  std::vector<Axis> axes;
  std::vector<Published> published;
  bool wrong = false;
};

// What it does not say itself, it has taken from the top of the file.
struct Experiment {
  std::string title;
  std::string note;
  std::string workload;
  std::string rank;
  std::string published_unit;
  std::string published_on;
  std::vector<std::string> columns;
  std::vector<Engine> engines = {Engine::native, Engine::model, Engine::checker};
  std::vector<Axis> axes;           // Later ones override earlier ones.
  std::vector<ScenarioStep> steps;  // At least one, which has no label if the file lists none.
};

struct Scenario {
  std::string name;  // Empty for a bare workload.
  std::string title;
  std::string question;
  std::string source;
  bool flat = true;  // It has no [[experiment]] tables, so its keys are just flags.
  std::vector<Experiment> experiments;
};

// The built-in "studies" or "machines".
std::vector<std::string> data_file_names(std::string_view kind);

// `what` is a workload, a study or a file. Throws UserError.
Scenario load_scenario(const std::string& what);

// The settings in a daemon's file, which holds no lists and no experiments.
std::vector<Given> load_daemon_file(const std::string& path);

}  // namespace shmlab
