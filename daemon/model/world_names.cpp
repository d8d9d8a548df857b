#include "daemon/model/world_names.hpp"

namespace shmlab::sim {
namespace {

// The fields in these parts of the line.
std::vector<Place> places_in(const Line& line, LineParts parts, const World& world,
                             const Caches& caches) {
  const size_t part_bytes = caches.line_bytes() / 16;
  std::vector<Place> places;
  for (size_t offset = 0; offset < caches.line_bytes(); ++offset) {
    if ((parts >> offset / part_bytes & 1) == 0) continue;
    std::optional<Place> place = world.locate(caches.address_of(line) + offset);
    if (!place || (place->field == nullptr && !place->region->shape.fields.empty())) continue;
    // A long field, such as a ring's bytes, is named by where this line begins in it.
    const size_t field_start = place->field != nullptr ? place->field->offset : 0;
    place->offset -= std::min(place->offset - field_start, offset);
    if (places.empty() || places.back().name() != place->name()) places.push_back(*place);
  }
  return places;
}

}  // namespace

void WorldNames::describe(const Line& line, Explanation::Line& entry) const {
  // Two words that are used alike and apart cause half of their line's transfers each.
  constexpr double false_share_flagged = 0.3;
  constexpr uint32_t transfers_to_judge = 16;
  for (const Place& place : places_in(line, line.wanted, world_, caches_))
    entry.fields.push_back(place.name());
  if (entry.fields.empty()) entry.fields.push_back(world_.name_of(caches_.address_of(line)));
  entry.name = entry.fields.front();
  const auto fought_part = static_cast<LineParts>(1U << line.fought_part);
  if (const auto fought = places_in(line, fought_part, world_, caches_); !fought.empty()) {
    const Place& place = fought.front();
    entry.name = place.name();
    entry.meaning = world_.run().workload().meaning_of(place);
    if (!entry.meaning.empty() && place.field != nullptr)
      entry.meaning += " (" + place.field->name + ")";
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
