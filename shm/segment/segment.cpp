#include "shm/segment/segment.hpp"

#include <xxhash.h>

#include <algorithm>

#include "config/base/errors.hpp"
#include "shm/locks/latch.hpp"
#include "shm/locks/lwlock.hpp"
#include "shm/locks/spinlock.hpp"

namespace shmlab {
namespace {

constexpr ProcNumber standing_background_slots = 128;

struct SupervisorHost : Host {
  void wait_for_start(Client& /*client*/) override {}
};

}  // namespace

Segment::Segment(Settings settings, uintptr_t base)
    : settings_(std::move(settings)),
      layout_(base, settings_, catalog_),
      header_(layout_.one<Header>("Header")) {
  lay_out_procs();
  for (const Module* module : settings_.modules()) {
    catalog_.set_owner(module);
    if (module->part != nullptr) parts_.push_back(module->part(*this));
  }
  catalog_.set_owner(nullptr);
}

size_t Segment::bytes_needed(const Settings& settings) {
  return Segment(settings, 0).layout().bytes();
}

void Segment::lay_out_procs() {
  int64_t background = standing() ? standing_background_slots : 0;
  if (!standing()) {
    for (const Role& role : settings_.roles()) {
      if (role.kind == RoleKind::background) background += role.count;
    }
  }
  const int64_t backends = settings_.has(setting::max_backends) ? settings_[setting::max_backends]
                                                                : settings_.backend_count();
  const auto count = static_cast<size_t>(1 + background + backends);
  const LockStrategies strategies = {
      .spinlock = settings_.value_or(setting::spinlock, LockStrategies::unlisted),
      .lwlock = settings_.value_or(setting::lwlock, LockStrategies::unlisted),
      .latch = settings_.value_or(setting::latch, LockStrategies::unlisted)};
  const Shape spinlock_area =
      settings_.has(setting::spinlock) ? SpinLock::process_shape(settings_) : Shape{};
  const Shape lwlock_area =
      settings_.has(setting::lwlock) ? LwLock::process_shape(settings_) : Shape{};
  procs_ = {
      .slots = layout_.array<Proc>("Proc", count),
      .stats = layout_.array<ProcStats>("ProcStats", count, Paging::sparse),
      .spinlock_areas = layout_.records("SpinLockArea", spinlock_area, count),
      .lwlock_areas = layout_.records("LwLockArea", lwlock_area, count),
      .strategies = strategies,
      .first_backend = static_cast<ProcNumber>(1 + background),
  };
}

void Segment::refuse_unlisted_part() const {
  throw RunError("a module asks for a part, but `uses` does not list the module that has it");
}

void Segment::initialise(const PageInput& input) {
  header_->fingerprint.set(fingerprint());
  layout_.initialise_locks();
  for (const auto& part : parts_) part->initialise(input);
}

void Segment::check_at_rest(Violations& violations) const {
  layout_.check_locks_at_rest(violations);
  for (ProcNumber number = 0; number < procs_.count(); ++number) {
    const Proc& proc = procs_.slots[number];
    if (proc.semaphore.at_rest() && proc.lw_waiting.peek() == LwWait::not_waiting) continue;
    violations.push_back(
        {"stray-wake-up", fmt::format("process slot {} was left with a wake-up pending", number)});
    break;
  }
  for (const auto& part : parts_) part->check_at_rest(violations);
}

Figures Segment::describe() const {
  Figures figures;
  for (const auto& part : parts_) part->describe(figures);
  return figures;
}

uint64_t Segment::fingerprint() const {
  std::string text;
  for (const Region& region : layout_.regions()) {
    text += fmt::format("{} {} {};", region.name, region.records.stride(), region.records.size());
    for (const Shape::Field& field : region.shape.fields) {
      text += fmt::format("{} {} {};", field.name, field.offset, field.bytes);
    }
  }
  for (const auto* entries : {&catalog_.counters(), &catalog_.maxima()}) {
    for (const Catalog::Entry& entry : *entries) text += entry.name + ";";
  }
  for (const Catalog::Event& event : catalog_.events()) text += event.name + ";";
  for (const Strategy& strategy : all_strategies()) text += strategy.name;
  return XXH3_64bits(text.data(), text.size());
}

void Segment::admit_background() const { header_->background_phase.init(Phase::measuring); }

void Segment::stop_background() const {
  if (procs_.first_backend == 1) return;
  SupervisorHost host;
  Client supervisor({procs_, no_proc, settings_, 0, header_->background_phase, host});
  header_->background_phase.store(Phase::stopping);
  header_->background_phase.wake(cpu::everyone);
  for (ProcNumber number = 1; number < procs_.first_backend; ++number)
    set_latch(supervisor, number);
}

}  // namespace shmlab
