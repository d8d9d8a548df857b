#include <bit>

#include "config/areas/areas.hpp"
#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

constexpr int64_t memory_max = 4 * gigabyte;

std::vector<Setting> queue_settings() {
  return {
      {.name = "queue",
       .type = Type::strategy,
       .fallback = "lazy-send",
       .help = "how the ends of a tuple queue learn of each other's progress"},
      {.name = "ring-index",
       .type = Type::strategy,
       .fallback = "modulo",
       .help = "how a byte count becomes a position in the ring"},
      {.name = "reader",
       .type = Type::strategy,
       .fallback = "sticky",
       .help = "which queue the leader reads next"},
      {.name = "ring",
       .type = Type::size,
       .fallback = "64kB",
       .min = "8",
       .max = "1GB",
       .help = "bytes in each ring, rounded down to a multiple of 8; PostgreSQL has 65480"},
      {.name = "message",
       .type = Type::size_range,
       .fallback = "20",
       .max = "1073741823",
       .help = "size of a tuple, or a range such as 8-1kB; clients * (ring + 2 * message) may "
               "reach 4GB"},
      {.name = "project",
       .type = Type::flag,
       .fallback = "off",
       .compared_as_strategy = true,
       .help = "the leader projects each tuple again, as up to PostgreSQL 10"},
      {.name = "leader",
       .type = Type::flag,
       .fallback = "off",
       .help = "the leader scans too, whenever no queue has a tuple"},
      {.name = "leader-think",
       .type = Type::time,
       .fallback = "0",
       .max = "1min",
       .help = "the leader's private work for each tuple"},
      {.name = "merge",
       .type = Type::flag,
       .fallback = "off",
       .help = "Gather Merge: the leader merges the workers' ordered streams"},
      {.name = "limit",
       .type = Type::count,
       .min = "1",
       .max = "1000000000000",
       .help = "the leader detaches after this many tuples, which ends the run"},
  };
}

// A tuple that refills the ring thousands of times outlasts the default duration.
void count_tuples_if_slow(Draft& draft) {
  constexpr int64_t refills_slow = 1024;
  constexpr int64_t refills_per_trial = 16 * refills_slow;  // Some tenths of a second.
  const Settings& settings = draft.settings();
  const int64_t refills = settings.value("message").upper / settings.integer("ring");
  const int64_t refills_per_round = refills * settings.integer("clients");
  if (refills < refills_slow || refills_per_round > 64 * refills_per_trial) return;
  if (draft.given("duration") || draft.given("limit")) return;
  draft.suggest("ops", std::to_string(std::max<int64_t>(refills_per_trial / refills_per_round, 1)));
}

void gather_defaults(Draft& draft) {
  draft.suggest("think", "0");
  if (draft.settings().flag("merge")) draft.drop("reader", "with --merge, which reads in order");
  if (draft.given("limit")) draft.suggest("warmup", "0");
  if (!draft.checking()) return count_tuples_if_slow(draft);
  draft.drop("leader-think", "on the checker engine");
  draft.drop("project", "on the checker engine");
  // Some tuples stay under a quarter of this ring, some wrap, and some are larger than it.
  draft.suggest("clients", "2");
  draft.suggest("ops", "3");
  draft.suggest("ring", "64");
  draft.suggest("message", "0-72");
}

void validate_gather(const Settings& settings) {
  const int64_t ring = settings.integer("ring");
  if (settings.text("ring-index") == "mask" && !std::has_single_bit(static_cast<uint64_t>(ring))) {
    throw UserError("ring-index mask needs a ring that is a power of two, and {} is not",
                    settings.text("ring"));
  }
  if (settings.flag("merge") && settings.text("queue") == "global") {
    throw UserError(
        "merge cannot use queue global: it must choose which worker to read next, and one shared "
        "ring gives it no choice");
  }
  if (settings.flag("leader") && settings.has("rate")) {
    throw UserError("leader cannot be combined with rate: it scans whenever it would be idle");
  }
  const int64_t memory = settings.integer("clients") * (ring + 2 * settings.value("message").upper);
  if (memory > memory_max) {
    throw UserError("clients * (ring + 2 * message) comes to {}MB, above the limit of {}",
                    memory / megabyte, spell_size(memory_max));
  }
}

std::vector<Role> gather_roles(const Settings& settings) {
  return {{"leader", RoleKind::helper, 1},
          {"worker", RoleKind::client, settings.integer("clients")}};
}

}  // namespace

Area gather_area() {
  return {.title = "Message queues and Gather",
          .settings = queue_settings(),
          .workloads = {
              {.name = "gather",
               .summary = "workers send tuples through message queues to one leader",
               .operation = "tuple",
               .settings = {"queue", "latch", "reader", "ring", "ring-index", "message", "project",
                            "leader", "leader-think", "merge", "limit", "spinlock"},
               .defaults = gather_defaults,
               .validate = validate_gather,
               .roles = gather_roles,
               .finite = [](const Settings& settings) { return settings.has("limit"); }},
          }};
}

}  // namespace shmlab
