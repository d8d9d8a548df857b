// Scanners set hint bits on a table while flushers write its pages. An operation is one tuple.
#include "client/harness/workload.hpp"
#include "client/workloads/common/page_pattern.hpp"
#include "client/workloads/common/settings.hpp"
#include "client/workloads/hints/spec.hpp"
#include "shm/hints/flusher.hpp"
#include "shm/hints/scanner.hpp"

namespace shmlab {
namespace {

HintTable::Size size_of(const RunContext& context) {
  return {.pages = context.settings[setting::pages],
          .rows = context.settings[setting::rows],
          .processes = static_cast<uint32_t>(context.slots.size()),
          .is_written = context.settings[setting::flushers] > 0};
}

class HintsWorkload : public Workload {
 public:
  explicit HintsWorkload(const RunContext& context)
      : settings_(context.settings),
        pace_(context.pace),
        writes_(Chance::percent(settings_[setting::writes])),
        table_(context.layout, context.segment.part<BufferPages>(), size_of(context),
               context.first_of(RoleKind::client)),
        scan_plan_(context.layout, settings_),
        flush_plan_(context.layout, settings_, context.segment),
        rows_returned_(context.layout.catalog().counter({"rows_returned", Better::more})),
        key_sum_(context.layout.catalog().counter({"rows_key_sum"})) {}

  void initialise() override {
    table_.initialise();
    flush_plan_.bounce_pool.initialise();
    flush_plan_.scanners_left->init(pace_.client_count);
  }

  void run(Client& client, const Process& process) const override {
    BufferUser user(table_.pages.pool, client, {});
    const bool scans = process.role.kind == RoleKind::client;
    table_.enter(user, scans && process.index == 0);
    uint64_t updates_committed = 0;
    if (scans) {
      updates_committed = scan(user, process.index);
      flush_plan_.scanners_left->fetch_sub(1);
    } else {
      Flusher(table_, flush_plan_, user, process.index).run(pace_.ops_limit);
    }
    client.finish_work();
    table_.leave(user, updates_committed);
  }

  void check_at_rest(Violations& violations) const override {
    if (flush_plan_.bounce_pool.at_rest()) return;
    violations.push_back({"invariant", "a bounce buffer was never given back"});
  }

  std::string meaning_of(const Place& place) const override {
    const std::optional<PageTag> page = table_.pages.pool.descriptors.page_at(place);
    return page ? fmt::format("page {} of the table", block_of(*page)) : "";
  }

  void summarise(const Summary& summary) const override {
    Trial& trial = summary.trial;
    if (summary[flush_plan_.waits_cut_short].max.value_or(0) > trial.seconds * second / 2) {
      summary.warn(
          "a flusher waited for over half of the run and until its end, so its wait is a lower "
          "bound");
    }
    table_.pages.pool.summarise_hits(summary);
    // The table stays in the pool, so most of what the pool counts never happens.
    for (const Catalog::Entry& counter : summary.catalog.counters()) {
      const bool is_idle = counter.owner == &buffer_pool_module && trial.metrics[counter.name] == 0;
      if (is_idle) trial.metrics.erase(counter.name);
    }
    const bool is_timed = settings_.engine() != Engine::checker;
    if (is_timed && table_.size.is_written && flush_plan_.depth < settings_[setting::io_depth]) {
      summary.warn(
          fmt::format("hints '{}' has one private buffer, so it keeps one write in flight whatever "
                      "io-depth says",
                      settings_.text(setting::hints)));
    }
  }

 private:
  uint64_t scan(BufferUser& user, uint32_t index) const {
    Client& client = user.client;
    PagePattern pattern(settings_, table_.size.pages, index, pace_.client_count);
    Scanner scanner(table_, scan_plan_, user);
    uint32_t slot = table_.size.rows;
    for (Pacer pacer(client, pace_, index); pacer.next(); ++slot) {
      if (slot == table_.size.rows) {
        scanner.move_to(static_cast<uint32_t>(pattern.next(client.random)));
        slot = 0;
      }
      const uint32_t key = scanner.fetch(slot);
      client.count(rows_returned_, key != 0 ? 1 : 0);
      client.count(key_sum_, key);
      if (!writes_.never() && client.random.draw(writes_)) scanner.update(slot);
    }
    scanner.unpin();
    return scanner.updates_committed();
  }

  const Settings& settings_;
  Pace pace_;
  Chance writes_;
  HintTable table_;
  ScanPlan scan_plan_;
  FlushPlan flush_plan_;
  CounterId rows_returned_;
  CounterId key_sum_;
};

}  // namespace

std::unique_ptr<Workload> make_hints_workload(const RunContext& context) {
  return make_workload<HintsWorkload>(context);
}

}  // namespace shmlab
