// A metric is declared where it is counted, and trials and results carry the declaration.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace shmlab {

enum class Better : uint8_t { neither, more, less };
enum class Unit : uint8_t { count, nanoseconds, seconds, bytes, share, percent };

struct Metric {
  std::string name;
  Better better = Better::neither;  // With neither, it gets no verdicts.
  Unit unit = Unit::count;
  std::string heading = {};  // For people, if the name with spaces will not do.
  // Whether a rise means that the run is getting somewhere. False for a count of failed attempts,
  // of which a livelock has plenty. Only counters are watched.
  bool shows_progress = true;
  bool is_total = false;  // It grows with the window, as every counter does.
};

using Figures = std::map<std::string, double>;

}  // namespace shmlab
