#include "client/workloads/pool/pool_workload.hpp"

#include "client/workloads/common/page_pattern.hpp"
#include "config/base/errors.hpp"

namespace shmlab {
namespace {

// Every input numbers its pages from 0, so two different ones on one daemon must be kept apart.
Relation relation_for(const PageInput& input) {
  constexpr size_t sampled = 256;
  uint64_t digest = Random(input.page_count, input.requests.size()).next();
  for (size_t step = 0; step < sampled && !input.requests.empty(); ++step) {
    digest = Random(digest, input.requests[step * input.requests.size() / sampled]).next();
  }
  return Relation(static_cast<uint32_t>(Relation::first_input) + (digest >> 33));
}

void load(BufferUser& user, const Resident& resident) {
  const BufferId buffer = user.read(resident.tag);
  if (resident.dirty) {
    user.lock(buffer, Mode::exclusive);
    user.modify(buffer);
    user.unlock(buffer);
  }
  const uint32_t count = std::min<uint32_t>(resident.usage_count, user.usage_limit());
  user.descriptors.update(user.client, buffer, [&](BufferState state) {
    return (state & ~buffer_state::usage) + count * buffer_state::one_usage;
  });
  user.unpin(buffer);
}

}  // namespace

PoolWorkload::PoolWorkload(const RunContext& context)
    : settings_(context.settings),
      pool_(context.segment.part<BufferPool>()),
      input_(context.input),
      io_times_(settings_.engine() == Engine::checker
                    ? IoTimes{}
                    : IoTimes{settings_[setting::read_time], settings_[setting::write_time]}),
      input_relation_(relation_for(input_)),
      pool_is_shared_(context.segment.standing()) {
  if (input_.preload.size() > pool_.size()) {
    throw UserError("{} lists {} pages, but the pool has only {} buffers; raise --buffers",
                    settings_.text(setting::preload), input_.preload.size(), pool_.size());
  }
}

std::vector<Resident> PoolWorkload::settle(const RequestSource& source) const {
  const QueuedPolicy* queued = pool_.replacement.queued();
  if (queued == nullptr || pool_is_shared_) return settled_contents(pool_.size(), source);
  return settle_queues(pool_.size(), *queued, source);
}

std::vector<Resident> PoolWorkload::first_contents() const {
  if (settings_.value_or(setting::prewarm, false)) return warm_contents();
  std::vector<Resident> residents;
  for (const PageInput::Preloaded& page : input_.preload) {
    residents.push_back(
        {page_tag(input_relation_, page.page),
         static_cast<uint8_t>(std::min<uint32_t>(page.usage_count, usage_count_max)),
         page.dirty != 0});
  }
  return residents;
}

void PoolWorkload::initialise() {
  pool_.background_write_time->set(io_times_.write);
  if (pool_is_shared_) return;
  if (const std::vector<Resident> residents = first_contents(); !residents.empty()) {
    pool_.install(residents);
  }
}

void PoolWorkload::summarise(const Summary& summary) const {
  pool_.summarise_hits(summary);
  pool_.summarise_replacement(summary);
  if (!input_.preload.empty() && input_.requests.empty()) {
    summary.warn(
        fmt::format("a snapshot only fills the pool: the requests are made up, with pattern {}, "
                    "and say nothing "
                    "of that server's hit ratio",
                    settings_.text(setting::pattern)));
  }
  const CounterId writes = pool_.statistics.writes[static_cast<size_t>(Writer::checkpointer)];
  const bool checkpointer_idle = settings_[setting::checkpoint_interval] > 0 &&
                                 settings_.engine() != Engine::checker &&
                                 summary[pool_.statistics.checkpoints] + summary[writes] == 0;
  if (checkpointer_idle) {
    summary.warn(
        "no checkpoint fell within the trial; shorten checkpoint-interval or lengthen the run");
  }
}

std::string PoolWorkload::meaning_of(const Place& place) const {
  const std::optional<PageTag> page = pool_.descriptors.page_at(place);
  return page ? name_of(*page) : "";
}

// An input's pages are numbered afresh, so their numbers would mean nothing to its owner.
std::string PoolWorkload::name_of(PageTag page) const {
  if (relation_of(page) == input_relation_) return "a hot page of the trace";
  return fmt::format("page {} of the table", block_of(page));
}

// Other runs may be using a standing daemon's pool, so there the pages are read in like any others.
// Warming up takes only the buffers that are unused.
void PoolWorkload::prepare(BufferUser& user, const Process& process) const {
  if (!pool_is_shared_ || process.index != 0) return;
  size_t room = pool_.size();
  if (input_.preload.empty()) room -= pool_.descriptors.census().used;
  if (room == 0) return;
  std::vector<Resident> residents = first_contents();
  residents.resize(std::min(residents.size(), room));
  user.io_times = {};
  for (const Resident& resident : residents) load(user, resident);
  user.io_times = io_times_;
}

}  // namespace shmlab
