// Pages, their checksum and the checks on them; then each way to the right to set hints, step by
// step.
#include <deque>
#include <thread>

#include "config/settings/resolve.hpp"
#include "shm/hints/checksum.hpp"
#include "shm/hints/hint_setter.hpp"
#include "shm/hints/strategies/flag_batch.hpp"
#include "shm/hints/strategies/flush_upgrade.hpp"
#include "shm/hints/strategies/header_lock.hpp"
#include "shm/hints/strategies/share_exclusive.hpp"
#include "shm/hints/transactions.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab {
namespace {

using test::eventually;
constexpr uint32_t rows = HeapPage::rows_max;

HeapPage loaded_page(uint32_t block) {
  HeapPage page;
  format_page(page, block, rows);
  return page;
}

// The steps as they are published, one word at a time.
uint16_t checksum_by_the_book(const HeapPage& original, uint32_t block) {
  HeapPage page = original;
  page.checksum.init(0);
  std::vector<uint32_t> words(66 * 32);
  std::memcpy(words.data(), &page, HeapPage::bytes);
  uint32_t folded = block;
  for (uint32_t column = 0; column < 32; ++column) {
    uint32_t sum = (column + 1) * 0x9e3779b9;
    for (size_t at = column; at < words.size(); at += 32) {
      sum = (sum ^ words[at]) * 16777619 ^ (sum ^ words[at]) >> 17;
    }
    folded ^= sum;
  }
  return static_cast<uint16_t>(folded % 65535 + 1);
}

std::string audit_verdict(const HeapPage& page, Lsn flushed) {
  try {
    audit_page(page, 7, rows, flushed);
    return "sound";
  } catch (const Broken& broken) {
    return broken.kind;
  }
}

// Three processes, played by threads, that have one dirty page pinned.
class SharedPage : Host {
 public:
  explicit SharedPage(const std::string& hints)
      : settings_(resolve(workload_named("hints"), {{"hints", hints}, {"pages", "1"}})),
        memory_(Segment::bytes_needed(settings_) / sizeof(Frame) + 1),
        segment_(settings_, reinterpret_cast<uintptr_t>(memory_.data())) {
    segment_.initialise({});
    const BufferPages& pages = segment_.part<BufferPages>();
    const Procs& procs = segment_.procs();
    for (PinnedPage* page : {&reader, &setter, &flusher}) {
      const auto number = static_cast<ProcNumber>(procs.first_backend + clients_.size());
      Client& client = clients_.emplace_back(
          Client::Setup{procs, number, settings_, 1, segment_.background_phase(), *this});
      BufferUser& user = users_.emplace_back(pages.pool, client, IoTimes{});
      *page = {user, pages, user.read(page_tag(Relation::first_hints, 0))};
    }
    flusher.mark_dirty();
  }

  bool has(BufferState flag) const {
    return (flusher.descriptors().read_state(flusher.buffer) & flag) != 0;
  }

  // The flusher's steps before a write, in a thread of their own.
  template <typename Strategy>
  std::jthread begin_write() {
    return std::jthread([this] {
      Strategy::lock(flusher, Strategy::flusher_mode);
      may_write = Strategy::start_write(flusher);
    });
  }
  bool flusher_sleeps() const {
    return eventually([&] {
             return may_write ||
                    flusher.client().stats().waiting_since.get() != ProcStats::not_waiting;
           }) &&
           !may_write;
  }

  PinnedPage reader;
  PinnedPage setter;
  PinnedPage flusher;
  std::atomic<bool> may_write = false;

 private:
  struct alignas(4096) Frame {
    std::byte bytes[4096];
  };
  void wait_for_start(Client& /*client*/) override {}

  Settings settings_;
  std::vector<Frame> memory_;
  Segment segment_;
  std::deque<Client> clients_;
  std::deque<BufferUser> users_;
};

template <typename Strategy>
void check_hints_pause_for_a_write(const std::string& name) {
  CAPTURE(name);
  SharedPage shared(name);
  cpu::Atomic<uint16_t>& bits = shared.setter.contents().tuples[0].infomask;
  const auto try_hint = [&] {
    Strategy::lock(shared.setter, Mode::shared);
    const bool set = HintSetter<Strategy, Strategy::batches>(shared.setter).set(bits, 0x0100);
    Strategy::unlock(shared.setter);
    return set;
  };
  shared.begin_write<Strategy>().join();
  REQUIRE(shared.may_write);
  CHECK_FALSE(try_hint());
  CHECK(bits.peek() == 0);

  shared.flusher.user->clear_just_dirtied(shared.flusher.buffer);
  shared.flusher.user->finish_io(shared.flusher.buffer, BufferUser::Io::write);
  Strategy::unlock(shared.flusher);
  CHECK_FALSE(shared.has(buffer_state::dirty));
  CHECK(try_hint());
  CHECK(bits.peek() == 0x0100);
  CHECK(shared.has(buffer_state::dirty));
}

}  // namespace

TEST_CASE("the vector checksum equals the plain steps, and ignores its own field", "[hints]") {
  Random random(1);
  HeapPage page;
  for (int round = 0; round < 50; ++round) {
    for (std::byte& byte : std::as_writable_bytes(std::span(&page, 1))) {
      byte = static_cast<std::byte>(random.next());
    }
    const uint32_t block = random.below(1U << 20);
    REQUIRE(page_checksum(page, block) == checksum_by_the_book(page, block));
  }
}

TEST_CASE("the checksum notices one hint, and a page in the wrong place", "[hints]") {
  const HeapPage page = loaded_page(7);
  CHECK(page_checksum(page, 7) != page_checksum(page, 8));
  for (uint32_t slot = 0; slot < rows; ++slot) {
    HeapPage hinted = page;
    hinted.tuple(slot).infomask.fetch_or(infomask::xmin_committed);
    REQUIRE(page_checksum(hinted, 7) != page_checksum(page, 7));
    REQUIRE(same_but_for_hints(hinted, page));
  }
}

TEST_CASE("a page has PostgreSQL's layout", "[hints]") {
  HeapPage page = loaded_page(7);
  CHECK(offsetof(HeapPage, checksum) == 8);
  CHECK(offsetof(HeapPage, line_pointers) == 24);
  CHECK(offsetof(Tuple, infomask) == 20);
  CHECK(page.lower == 24 + 226 * 4);
  CHECK(page.upper == 8192 - 226 * 32);
  CHECK(&page.tuple(0) == &page.tuples.back());
}

TEST_CASE("the audit finds untrue hints, early hints and stray changes", "[hints]") {
  constexpr FullXid updater = (FullXid{5} << 32) + 1;
  const Lsn flushed = xid::change_lsn(updater);
  HeapPage page = loaded_page(7);
  Tuple& row = page.tuple(0);
  row.infomask.fetch_or(infomask::xmin_committed | 17);
  REQUIRE(audit_verdict(page, flushed) == "sound");

  SECTION("a committed inserter is called aborted") {
    row.infomask.fetch_or(infomask::xmin_invalid);
    CHECK(audit_verdict(page, flushed) == "wrong-hint");
  }
  SECTION("a deleted row is said to have no deleter") {
    page.tuple(1).infomask.fetch_or(infomask::xmax_invalid);
    CHECK(audit_verdict(page, flushed) == "wrong-hint");
  }
  SECTION("a hint is ahead of its commit record") {
    row.xids.init({.xmin = 1, .xmin_epoch = 5});
    row.infomask.fetch_or(infomask::updated);
    CHECK(audit_verdict(page, flushed) == "early-hint");
    CHECK(audit_verdict(page, xid::commit_lsn(updater)) == "sound");
  }
  SECTION("a bit that is no hint has changed") {
    row.infomask.fetch_or(infomask::updated);
    CHECK(audit_verdict(page, flushed) == "damaged-page");
  }
}

TEST_CASE("hints are skipped during a write, and set again after it", "[hints]") {
  check_hints_pause_for_a_write<FlagHints>("flag");
  check_hints_pause_for_a_write<FlagBatchHints>("flag-batch");
  check_hints_pause_for_a_write<HeaderLockHints>("header-lock");
  check_hints_pause_for_a_write<FlushUpgradeHints>("flush-upgrade");
  check_hints_pause_for_a_write<ShareExclusiveHints>("share-exclusive");
}

TEST_CASE("SETTING_HINTS admits one setter, holds a flusher back, and goes with an error",
          "[hints]") {
  SharedPage shared("flag-batch");
  std::jthread flusher;
  const auto fail_while_setting = [&] {
    HintSetter<FlagBatchHints, true> setter(shared.setter);
    CHECK(setter.set(shared.setter.contents().tuples[0].infomask, 1));
    CHECK_FALSE(FlagHints::begin_hints(shared.reader));
    flusher = shared.begin_write<FlagHints>();
    CHECK(shared.flusher_sleeps());
    throw std::out_of_range("an error in mid-page");
  };
  CHECK_THROWS_AS(fail_while_setting(), std::out_of_range);
  CHECK_FALSE(shared.has(buffer_state::setting_hints));
  CHECK(eventually([&] { return shared.may_write.load(); }));
}

TEST_CASE("flush-upgrade waits even for a reader that came after it", "[hints]") {
  SharedPage shared("flush-upgrade");
  FlushUpgradeHints::lock(shared.setter, Mode::shared);
  const std::jthread flusher = shared.begin_write<FlushUpgradeHints>();
  CHECK(shared.flusher_sleeps());
  FlushUpgradeHints::lock(shared.reader, Mode::shared);
  FlushUpgradeHints::unlock(shared.setter);
  CHECK(shared.flusher_sleeps());
  FlushUpgradeHints::unlock(shared.reader);
  CHECK(eventually([&] { return shared.may_write.load(); }));
}

TEST_CASE("share-exclusive passes to a waiting flusher while a reader stays", "[hints]") {
  using Strategy = ShareExclusiveHints;
  SharedPage shared("share-exclusive");
  Strategy::lock(shared.setter, Mode::shared);
  CHECK(Strategy::begin_hints(shared.setter));
  Strategy::lock(shared.reader, Mode::shared);
  CHECK_FALSE(Strategy::begin_hints(shared.reader));

  const std::jthread flusher = shared.begin_write<Strategy>();
  CHECK(shared.flusher_sleeps());
  CHECK(eventually([&] {
    const Client& client = shared.flusher.client();
    return client.stats_of(shared.flusher.descriptors().content_lock(0).id).sleeps.get() > 0;
  }));
  Strategy::unlock(shared.setter);
  CHECK(eventually([&] { return shared.may_write.load(); }));
  Strategy::unlock(shared.reader);
}

}  // namespace shmlab
