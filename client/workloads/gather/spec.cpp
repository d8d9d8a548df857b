#include "client/workloads/gather/spec.hpp"

#include <bit>

#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"
#include "shm/locks/settings.hpp"

namespace shmlab {
namespace {

constexpr int64_t memory_max = 4 * gigabyte;

// A tuple that refills the ring thousands of times outlasts the default duration.
void count_tuples_if_slow(Draft& draft) {
  constexpr int64_t refills_slow = 1024;
  constexpr int64_t refills_per_trial = 16 * refills_slow;  // Some tenths of a second.
  const Settings& settings = draft.settings();
  const int64_t refills = settings[setting::message].most / settings[setting::ring];
  const int64_t refills_per_round = refills * settings[setting::clients];
  if (refills < refills_slow || refills_per_round > 64 * refills_per_trial) return;
  if (draft.given(setting::duration) || draft.given(setting::limit)) return;
  draft.suggest(setting::ops,
                std::to_string(std::max<int64_t>(refills_per_trial / refills_per_round, 1)));
}

void gather_defaults(Draft& draft) {
  draft.suggest(setting::think, "0");
  if (draft.settings()[setting::merge])
    draft.drop(setting::reader, "with --merge, which reads in order");
  if (draft.given(setting::limit)) draft.suggest(setting::warmup, "0");
  if (!draft.checking()) return count_tuples_if_slow(draft);
  draft.drop(setting::leader_think, "on the checker engine");
  draft.drop(setting::project, "on the checker engine");
  // Some tuples stay under a quarter of this ring, some wrap, and some are larger than it.
  draft.suggest(setting::clients, "2");
  draft.suggest(setting::ops, "3");
  draft.suggest(setting::ring, "64");
  draft.suggest(setting::message, "0-72");
}

void validate_gather(const Settings& settings) {
  const int64_t ring = settings[setting::ring];
  if (settings.is(setting::ring_index, "mask") &&
      !std::has_single_bit(static_cast<uint64_t>(ring))) {
    throw UserError("ring-index mask needs a ring that is a power of two, and {} is not",
                    settings.text(setting::ring));
  }
  if (settings[setting::merge] && settings.is(setting::queue, "global")) {
    throw UserError(
        "merge cannot use queue global: it must choose which worker to read next, and one shared "
        "ring gives it no choice");
  }
  if (settings[setting::leader] && settings.has(setting::rate)) {
    throw UserError("leader cannot be combined with rate: it scans whenever it would be idle");
  }
  const int64_t memory = settings[setting::clients] * (ring + 2 * settings[setting::message].most);
  if (memory > memory_max) {
    throw UserError("clients * (ring + 2 * message) comes to {}MB, above the limit of {}",
                    memory / megabyte, spell_size(memory_max));
  }
}

std::vector<Role> gather_roles(const Settings& settings) {
  return {{"leader", RoleKind::helper, 1},
          {"worker", RoleKind::client, settings[setting::clients]}};
}

}  // namespace

extern const WorkloadSpec gather_workload = {
    .name = "gather",
    .summary = "workers send tuples through message queues to one leader",
    .operation = "tuple",
    .columns = {"wakeups/s", "delay_ns_p99"},
    .evidence = Evidence::queue_benchmarks,
    .module = {.title = "Message queues and Gather",
               .uses = {&latch_module, &spinlock_module},
               .settings = {&setting::queue, &setting::ring_index, &setting::reader, &setting::ring,
                            &setting::message, &setting::project, &setting::leader,
                            &setting::leader_think, &setting::merge, &setting::limit},
               .releases = {{"9.3", &setting::queue, "spinlock"},
                            {"11", &setting::queue, "lazy-consume"},
                            {"15", &setting::queue, "lazy-send"},
                            {"9.3", &setting::ring_index, "modulo"},
                            {"9.3", &setting::reader, "sticky"},
                            {"9.3", &setting::project, "on"},
                            {"11", &setting::project, "off"}},
               .defaults = gather_defaults,
               .validate = validate_gather},
    .roles = gather_roles,
    .finite = [](const Settings& settings) { return settings.has(setting::limit); },
    .make = make_gather_workload};

}  // namespace shmlab
