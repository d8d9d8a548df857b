// A transaction reduced to its WAL: some records, and a flush of the last or a word to the writer.
#include "client/workloads/common/commits.hpp"
#include "client/workloads/common/stray_post.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

constexpr CountSetting records({.name = "records",
                                .fallback = "5",
                                .min = "1",
                                .max = "1000000",
                                .help = "WAL records in each transaction"});

constexpr SizeRangeSetting record_size({.name = "record-size",
                                        .fallback = "72",
                                        .min = "16",
                                        .max = "16MB",
                                        .help = "of each, or a range to draw from"});

class WalWorkload : public Workload {
 public:
  explicit WalWorkload(const RunContext& context)
      : wal_(context.segment.part<Wal>()),
        commits_(context),
        pace_(context.pace),
        record_count_(context.settings[records]),
        sizes_(context.settings[record_size]) {}

  void initialise() override { commits_.initialise(); }

  void run(Client& client, const Process& process) const override {
    WalUser user(wal_, client, commits_.sync_time());
    commits_.prepare(user, process);
    with_stray_post(client, [&] {
      for (Pacer pacer(client, pace_, process.index); pacer.next();) transact(user);
    });
  }

 private:
  void transact(WalUser& user) const {
    WalPosition end = no_wal_position;
    for (uint32_t made = 0; made < record_count_; ++made) end = user.insert(draw_size(user.client));
    commits_.next_is_synchronous(user.client) ? user.flush(end) : user.flush_later(end);
  }

  // In whole words, which keeps the draw narrow enough for a proof to try every size.
  uint32_t draw_size(Client& client) const {
    constexpr int64_t word = sizeof(WalWord);
    const int64_t choices = (sizes_.most - sizes_.least) / word + 1;
    return static_cast<uint32_t>(sizes_.least +
                                 (choices > 1 ? client.random.below(choices) * word : 0));
  }

  const Wal& wal_;
  Commits commits_;
  Pace pace_;
  uint32_t record_count_;
  SizeRange sizes_;
};

void wal_workload_defaults(Draft& draft) {
  if (!draft.checking()) return;
  draft.suggest(records, "1");
  draft.suggest(record_size, "16-96");  // The longest does not fit in the ring.
  draft.drop(setting::commit_time, "under the checker");
}

}  // namespace

extern const WorkloadSpec wal_workload = {
    .name = "wal",
    .summary = "insert WAL records, and commit the last",
    .operation = "transaction",
    .module = {.title = wal_title,
               .uses = {&wal_module},
               .settings = {&records, &record_size, &setting::commit_time},
               .defaults = wal_workload_defaults},
    .make = make_workload<WalWorkload>};

}  // namespace shmlab
