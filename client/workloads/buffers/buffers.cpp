// One operation asks for one page: it pins it, locks it, looks at it or changes it, and lets go.
#include "client/workloads/buffers/foresight.hpp"
#include "client/workloads/buffers/spec.hpp"
#include "client/workloads/buffers/trace_cursor.hpp"
#include "client/workloads/common/page_pattern.hpp"
#include "client/workloads/common/settings.hpp"
#include "client/workloads/pool/pool_workload.hpp"
#include "config/base/errors.hpp"
#include "shm/buffers/header/inlined_content_lock.hpp"
#include "shm/buffers/ring_sizes.hpp"
#include "shm/buffers/user_hit.hpp"

namespace shmlab {
namespace {

std::optional<BufferRing::Kind> ring_kind(const Settings& settings) {
  const AccessStrategy strategy = settings[setting::access_strategy];
  const bool large_scan = settings[setting::pattern] == Pattern::scan &&
                          settings[setting::pages] > settings[setting::buffers] / 4;
  if (strategy == AccessStrategy::bulk_read ||
      (strategy == AccessStrategy::automatic && large_scan))
    return BufferRing::Kind::bulk_read;
  if (strategy == AccessStrategy::bulk_write) return BufferRing::Kind::bulk_write;
  if (strategy == AccessStrategy::vacuum) return BufferRing::Kind::vacuum;
  return std::nullopt;
}

// Where one client's requests come from: a trace or a pattern, through a ring or not.
struct Source {
  std::optional<TraceCursor> cursor;
  std::optional<PagePattern> pattern;
  std::optional<BufferRing> ring;
};

class BuffersWorkload : public PoolWorkload {
 public:
  explicit BuffersWorkload(const RunContext& context)
      : PoolWorkload(context),
        pace_(context.pace),
        relation_(input_.page_count > 0 ? input_relation_ : Relation::table),
        page_count_(settings_[setting::pages]),
        ring_kind_(ring_kind(settings_)),
        hold_(settings_.value_or(setting::hold, 0)),
        writes_(Chance::percent(settings_[setting::writes])),
        cleanups_(Chance::percent(settings_[setting::cleanups])),
        drops_(Chance::percent(settings_[setting::drops])),
        trace_position_(context.layout.one<cpu::Atomic<uint64_t>>("TracePosition")),
        dropped_(context.layout.catalog().counter({"pages_dropped"})),
        cleaned_up_(context.layout.catalog().counter({"cleanup_locks"})) {
    if (settings_.has(setting::trace) && input_.requests.empty()) {
      throw UserError("{} holds no requests", settings_.text(setting::trace));
    }
  }

  void run(Client& client, const Process& process) const override {
    BufferUser user(pool_, client, io_times_);
    prepare(user, process);
    const std::vector<BufferId> victims = foreseen_victims(settings_, input_);
    user.foreseen_victims = victims;
    inlined::with_lwlock_strategy(
        client, [&]<typename S>(std::type_identity<S>) { make_requests<S>(user, process); });
  }

 private:
  template <typename LwStrategy>
  SHMLAB_FLATTEN [[gnu::noinline]] void make_requests(BufferUser& user,
                                                      const Process& process) const {
    Source source = source_for(process);
    BufferRing* const ring = source.ring ? &*source.ring : nullptr;
    Random& random = user.client.random;
    PageTag previous = PageTag::none;
    for (Pacer pacer(user.client, pace_, process.index); pacer.next();) {
      const PageKey key = source.cursor ? source.cursor->next() : draw(*source.pattern, random);
      if (key.tag == PageTag::none) break;
      const bool writes = !writes_.never() && random.draw(writes_);
      const bool cleans_up = !cleanups_.never() && random.draw(cleanups_);
      try {
        if (writes || cleans_up) {
          change(user, key.tag, ring, cleans_up);
        } else {
          look_at<LwStrategy>(user, key, ring);
        }
      } catch (const PoolExhausted&) {
        // With the checker's few buffers this is no fault, but a request that PostgreSQL refuses.
        if (!user.client.checking()) throw;
      }
      if (!drops_.never() && random.draw(drops_) &&
          user.drop(previous == PageTag::none ? key.tag : previous)) {
        user.client.count(dropped_);
      }
      previous = key.tag;
    }
  }

  [[gnu::noinline]] Source source_for(const Process& process) const {
    Source source;
    if (ring_kind_)
      source.ring.emplace(*ring_kind_, ring_size_wanted(settings_, *ring_kind_), pool_.size());
    if (input_.requests.empty()) {
      source.pattern.emplace(settings_, page_count_, process.index, pace_.client_count);
    } else {
      const bool once = !settings_.has(setting::ops) && !settings_.has(setting::duration);
      source.cursor.emplace(pool_, input_.requests, relation_, *trace_position_,
                            TraceCursor::Sharing{.client_count = pace_.client_count, .once = once});
    }
    return source;
  }

  PageKey draw(PagePattern& pattern, Random& random) const {
    return PageKey(page_tag(relation_, static_cast<uint32_t>(pattern.next(random))));
  }

  template <typename LwStrategy>
  void look_at(BufferUser& user, PageKey key, BufferRing* ring) const {
    Client& client = user.client;
    const BufferId buffer = user.read_as<LwStrategy>(key, ring);
    const ContentLock content_lock = user.descriptors.content_lock(buffer);
    inlined::acquire<LwStrategy>(content_lock, client, Mode::shared);
    cpu::compute(hold_);
    user.verify(buffer, key.tag);
    if (client.checking()) visit_sibling(user, key.tag);
    inlined::release<LwStrategy>(content_lock, client);
    user.unpin_inline(buffer);
  }

  [[gnu::noinline]] void change(BufferUser& user, PageTag tag, BufferRing* ring,
                                bool cleans_up) const {
    const BufferId buffer = user.read(tag, ring);
    if (cleans_up && user.lock_for_cleanup(buffer)) {
      user.client.count(cleaned_up_);
    } else {
      user.lock(buffer, Mode::exclusive);
    }
    cpu::compute(hold_);
    user.verify(buffer, tag);
    user.modify(buffer);
    if (user.client.checking()) visit_sibling(user, tag);
    user.unlock(buffer);
    user.unpin(buffer);
  }

  // As an index scan steps right, it sometimes locks a later page before it lets go of this one.
  // That is what makes it unsafe to wait for a victim's lock.
  [[gnu::noinline]] void visit_sibling(BufferUser& user, PageTag tag) const {
    const uint32_t block = block_of(tag) + 1;
    if (!input_.requests.empty() || block >= page_count_ || user.client.random.below(2) != 0)
      return;
    try {
      const BufferId sibling = user.read(page_tag(relation_, block));
      user.lock(sibling, Mode::shared);
      user.verify(sibling, page_tag(relation_, block));
      user.unlock(sibling);
      user.unpin(sibling);
    } catch (const PoolExhausted&) {
      return;
    }
  }

  std::vector<Resident> warm_contents() const override {
    std::vector<Resident> residents;
    if (ring_kind_) return residents;  // A ring leaves nothing behind.
    if (page_count_ <= pool_.size() && settings_[setting::pattern] != Pattern::hot) {
      for (uint32_t page = 0; page < page_count_; ++page) {
        residents.push_back({page_tag(relation_, page), usage_count_max, false});
      }
      return residents;
    }
    Random random(settings_.point_seed());
    PagePattern pattern(settings_, page_count_);
    return settle([&](std::vector<PageRequest>& requests) {
      const auto page = static_cast<uint32_t>(pattern.next(random));
      requests.push_back({page_tag(relation_, page), random.draw(writes_)});
    });
  }

  Pace pace_;
  Relation relation_;
  uint32_t page_count_;
  std::optional<BufferRing::Kind> ring_kind_;
  Nanoseconds hold_;
  Chance writes_;
  Chance cleanups_;
  Chance drops_;
  cpu::Atomic<uint64_t>* trace_position_;
  CounterId dropped_;
  CounterId cleaned_up_;
};

}  // namespace

std::unique_ptr<Workload> make_buffers_workload(const RunContext& context) {
  if (context.settings.value_or(setting::count_only, false)) return make_counting_workload(context);
  return make_workload<BuffersWorkload>(context);
}

}  // namespace shmlab
