// Lines by the names of a segment's regions and fields.
#pragma once

#include "daemon/model/explain.hpp"
#include "daemon/sim/world.hpp"

namespace shmlab::sim {

class WorldNames final : public LineNames {
 public:
  WorldNames(const World& world, const Caches& caches) : world_(world), caches_(caches) {}

  void describe(const Line& line, Explanation::Line& entry) const override;
  std::optional<std::string> structure_of(const Line& line) const override;

 private:
  const World& world_;
  const Caches& caches_;
};

}  // namespace shmlab::sim
