#include "shm/stats/activity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/base/text.hpp"

namespace shmlab {
namespace {

template <size_t size>
std::string text_in(const std::array<char, size>& buffer) {
  return {buffer.begin(), std::ranges::find(buffer, '\0')};
}

}  // namespace

std::string_view name_of(Mode mode) {
  constexpr std::array names = {
      "", "exclusive", "shared", "share-exclusive", "until free", "spinlock", "its inner spinlock"};
  static_assert(names.size() == static_cast<size_t>(Mode::inner_spin) + 1);
  return static_cast<size_t>(mode) < names.size() ? names[static_cast<size_t>(mode)] : "";
}

Activity::Lock Activity::Lock::of(LockId id, const Catalog& catalog) {
  if (id.event() >= catalog.events().size()) return {"an unknown lock", 0, Mode::none, true};
  const Catalog::Event& entry = catalog.events()[id.event()];
  return {entry.name, id.index(), id.mode(), entry.kind == Catalog::Event::Kind::lock};
}

std::string Activity::Lock::name() const {
  return index == 0 ? event : fmt::format("{}[{}]", event, index);
}

std::string Activity::Lock::text() const {
  return name_of(mode).empty() ? name() : fmt::format("{} ({})", name(), name_of(mode));
}

Activity Activity::of(const ProcStats& stats, const Catalog& catalog) {
  Activity activity;
  if (stats.waiting_since.get() != ProcStats::not_waiting) {
    activity.waiting_for = Lock::of(LockId::from_bits(stats.waiting_for.get()), catalog);
  }
  const size_t count = std::min<size_t>(stats.held_count.get(), ProcStats::held_max);
  for (size_t position = 0; position < count; ++position) {
    activity.held.push_back(Lock::of(LockId::from_bits(stats.held[position].get()), catalog));
  }
  return activity;
}

std::string Activity::sentence() const {
  std::vector<std::string> texts;
  texts.reserve(held.size());
  for (const Lock& lock : held) texts.push_back(lock.text());
  return fmt::format("{}holds {}", waiting_for ? "waits for " + waiting_for->text() + " and " : "",
                     held.empty() ? "no lock" : join(texts));
}

uint64_t progress_of(const ProcStats& stats, const Catalog& catalog) {
  uint64_t total = stats.ops.get() + static_cast<uint64_t>(stats.state.get());
  for (size_t id = 0; id < catalog.counters().size(); ++id) {
    if (catalog.counters()[id].shows_progress) total += stats.counters[id].get();
  }
  return total;
}

std::optional<Violation> recorded_violation(const ProcStats& stats) {
  if (!stats.violated.get()) return std::nullopt;
  return Violation{text_in(stats.violation_kind), text_in(stats.violation_message)};
}

}  // namespace shmlab
