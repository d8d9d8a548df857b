#include "daemon/model/world_names.hpp"

namespace shmlab::sim {
namespace {

// The fields that the line was fetched for.
std::vector<std::string> fields_of(const Line& line, const World& world, const Caches& caches) {
  const size_t part_bytes = caches.line_bytes() / 16;
  std::vector<std::string> names;
  for (size_t offset = 0; offset < caches.line_bytes(); ++offset) {
    if ((line.wanted >> offset / part_bytes & 1) == 0) continue;
    std::optional<Place> place = world.locate(caches.address_of(line) + offset);
    if (!place || (place->field == nullptr && !place->region->shape.fields.empty())) continue;
    // A long field, such as a ring's bytes, is named by where this line begins in it.
    const size_t field_start = place->field != nullptr ? place->field->offset : 0;
    place->offset -= std::min(place->offset - field_start, offset);
    if (std::ranges::count(names, place->name()) == 0) names.push_back(place->name());
  }
  if (names.empty()) names.push_back(world.name_of(caches.address_of(line)));
  return names;
}

}  // namespace

void WorldNames::describe(const Line& line, Explanation::Line& entry) const {
  // Two words that are used alike and apart cause half of their line's transfers each.
  constexpr double false_share_flagged = 0.3;
  constexpr uint32_t transfers_to_judge = 16;
  entry.fields = fields_of(line, world_, caches_);
  entry.name = entry.fields.front();
  if (const auto fought = world_.locate(caches_.address_of(line) + line.fought_byte)) {
    entry.name = fought->name();
    entry.meaning = world_.run().workload().meaning_of(*fought);
    if (!entry.meaning.empty() && fought->field != nullptr)
      entry.meaning += " (" + fought->field->name + ")";
  }
  entry.false_transfers = line.false_transfers;
  entry.false_sharing = entry.false_transfers / line.transfers >= false_share_flagged &&
                        line.transfers >= transfers_to_judge;
}

std::optional<std::string> WorldNames::structure_of(const Line& line) const {
  const std::optional<Place> place = world_.locate(caches_.address_of(line));
  return place ? std::optional<std::string>(place->region->name) : std::nullopt;
}

}  // namespace shmlab::sim
