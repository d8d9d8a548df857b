// What becomes of one alternative along the swept setting.
#pragma once

#include "client/report/grid.hpp"

namespace shmlab {

// Of throughput against clients.
struct Bend {
  enum class Kind : uint8_t { rises, flattens, stops_gaining, peaks, unknown };

  Kind kind;
  const GridEntry* at;
  const GridEntry* last;  // That can be judged.
};

std::optional<Bend> bend_of(const Grid& grid, const GridEntries& curve);

// "peaks at 32", or "throughput 1.80x from buffers 128MB to 1GB". Empty if there is nothing clear
// to say.
std::string course_in_words(const Grid& grid, const GridEntries& curve);

}  // namespace shmlab
