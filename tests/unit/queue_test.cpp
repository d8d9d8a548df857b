// What every queue must do. One process drives both ends with no-wait calls, which makes each step
// exact. Blocking is tested in real processes, and under the checker, by e2e/gather_test.cpp.
#include "client/workloads/gather/tuples.hpp"
#include "shm/locks/latch.hpp"
#include "shm/registry/reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/queue_rig.hpp"

namespace shmlab {
namespace {

using test::QueueRig;

auto each_of(std::string_view setting) {
  std::vector<std::string> names;
  for (const Strategy& strategy : strategies_of(setting)) {
    if (strategy.correct) names.emplace_back(strategy.name);
  }
  return Catch::Generators::from_range(names);
}

std::string text_of(size_t bytes, uint64_t seed) {
  Random random(seed, bytes);
  std::string text(bytes, ' ');
  for (char& letter : text) letter = static_cast<char>('a' + random.below(26));
  return text;
}

Bytes bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }
std::string text_in(const Message& message) {
  return {reinterpret_cast<const char*>(message.data), message.bytes};
}

Transfer try_send(Outbox& outbox, std::string_view text, Flush flush = Flush::now) {
  const Bytes payload = bytes_of(text);
  return outbox.try_send({&payload, 1}, flush);
}

bool latch_is_set(const Client& client) { return client.self().latch.is_set.peek() != 0; }

// One queue with both its ends.
struct Pair {
  Pair(const std::string& queue, size_t ring_bytes, std::vector<Given> given = {})
      : rig(queue, ring_bytes, 1, std::move(given)), ring(ring_bytes) {}

  // Rule 6 allows one would_block with messages waiting.
  Transfer try_receive() {
    const Transfer result = inbox->try_receive(0, message);
    return result == Transfer::would_block ? inbox->try_receive(0, message) : result;
  }

  // Sends one message and receives it, by turns.
  std::string pass(std::span<const Bytes> fragments) {
    Transfer sent = Transfer::would_block;
    for (size_t turn = 0; turn < total_bytes(fragments) + 4; ++turn) {
      if (sent == Transfer::would_block) sent = outbox->try_send(fragments, Flush::now);
      check_counters();
      if (try_receive() == Transfer::done) {
        REQUIRE(sent == Transfer::done);
        REQUIRE(reinterpret_cast<uintptr_t>(message.data) % 8 == 0);
        return text_in(message);
      }
    }
    return "(stuck)";
  }
  std::string pass(const std::string& text) { return pass(std::array{bytes_of(text)}); }

  void check_counters() {
    const auto [read, written] = rig.queues().published(0);
    const uint64_t taken = inbox->progress(0).taken;
    const bool ordered = read <= taken && taken <= written && written <= read + ring;
    const bool grew = read >= last.taken && written >= last.written;
    if (!ordered || !grew || (read | taken | written) % 8 != 0) {
      FAIL("read " << read << ", taken " << taken << ", written " << written);
    }
    last = {read, written};
  }

  QueueRig rig;
  size_t ring;
  std::unique_ptr<Inbox> inbox = rig.queues().attach_receiver(rig.receiver());
  std::unique_ptr<Outbox> outbox = rig.queues().attach_sender(rig.sender(0), 0);
  Message message = {};
  Progress last = {};
};

TEST_CASE("a message of any length passes from any position in the ring", "[gather][queue]") {
  const std::string queue = GENERATE(each_of("queue"));
  const auto [ring, index] = GENERATE(table<size_t, std::string>(
      {{8, "modulo"}, {8, "mask"}, {56, "modulo"}, {64, "mask"}, {264, "modulo"}}));
  Pair pair(queue, ring, {{"ring-index", index}});
  uint64_t position = 0;
  for (const size_t start : {size_t{0}, 8 % ring, ring / 16 * 8, ring - 8}) {
    for (const size_t length :
         std::array<size_t, 9>{0, 1, 7, 8, 9, ring - 8, ring, ring + 1, 3 * ring + 5}) {
      CAPTURE(queue, ring, index, start, length);
      for (; position % ring != start; position += 8) REQUIRE(pair.pass("").empty());
      const std::string text = text_of(length, position);
      REQUIRE(pair.pass(text) == text);
      position += frame_bytes(length);
      if (length > ring) CHECK_FALSE(pair.message.in_ring);
      if ((start + 8) % ring + length <= ring) CHECK(pair.message.in_ring);
    }
  }
  pair.outbox->finish();
  CHECK(pair.try_receive() == Transfer::detached);
  CHECK(pair.rig.queues().published(0).written == position);
}

TEST_CASE("fragments of any lengths become one message", "[gather][queue]") {
  const std::string queue = GENERATE(each_of("queue"));
  Pair pair(queue, GENERATE(8, 40, 512));
  const std::string text = text_of(21, 1);
  const Bytes whole = bytes_of(text);
  for (size_t first = 0; first <= text.size(); ++first) {
    for (const size_t second : {0, 1, 3, 8}) {
      CAPTURE(queue, pair.ring, first, second);
      const size_t middle = std::min(second, text.size() - first);
      const std::array fragments = {whole.first(first), whole.subspan(first, middle), Bytes(),
                                    whole.subspan(first + middle)};
      REQUIRE(pair.pass(fragments) == text);
    }
  }
  CHECK(pair.pass(std::span<const Bytes>()).empty());
}

TEST_CASE("the ring fills completely, but spares a message in use", "[gather][queue]") {
  const std::string queue = GENERATE(each_of("queue"));
  CAPTURE(queue);
  Pair pair(queue, 128);
  const std::string kept = text_of(56, 1);
  REQUIRE(pair.pass(kept) == kept);
  REQUIRE(pair.message.in_ring);
  int sent = 0;
  while (sent < 100 && try_send(*pair.outbox, "12345678") == Transfer::done) ++sent;
  CHECK(sent == 4);
  CHECK(pair.rig.queues().published(0).written == 128);
  CHECK(text_in(pair.message) == kept);
}

TEST_CASE("a side that would sleep has published all and woken the other", "[gather][queue]") {
  const std::string queue = GENERATE(each_of("queue"));
  CAPTURE(queue);
  Pair pair(queue, 256);
  const bool sets_latch_unasked = queue != "stream";
  REQUIRE(try_send(*pair.outbox, "small", Flush::when_due) == Transfer::done);
  reset_latch(pair.rig.receiver());
  REQUIRE(try_send(*pair.outbox, text_of(1000, 1), Flush::when_due) == Transfer::would_block);
  CHECK(pair.rig.queues().published(0).written == 256);
  CHECK(latch_is_set(pair.rig.receiver()) == sets_latch_unasked);

  reset_latch(pair.rig.sender(0));
  REQUIRE(pair.try_receive() == Transfer::done);
  REQUIRE(pair.try_receive() == Transfer::would_block);
  CHECK(pair.rig.queues().published(0).taken == 256);
  CHECK(latch_is_set(pair.rig.sender(0)) == sets_latch_unasked);
}

TEST_CASE("detaching", "[gather][queue]") {
  const std::string queue = GENERATE(each_of("queue"));
  CAPTURE(queue);
  Pair pair(queue, 256);
  const std::string large = text_of(1000, 1);
  REQUIRE(try_send(*pair.outbox, "first", Flush::when_due) == Transfer::done);

  SECTION("a sender that finishes loses nothing that it held back") {
    REQUIRE(try_send(*pair.outbox, "second", Flush::when_due) == Transfer::done);
    reset_latch(pair.rig.receiver());
    pair.outbox->finish();
    CHECK(latch_is_set(pair.rig.receiver()));
    for (const char* text : {"first", "second"}) {
      REQUIRE(pair.try_receive() == Transfer::done);
      CHECK(text_in(pair.message) == text);
    }
    CHECK(pair.try_receive() == Transfer::detached);
    CHECK(pair.try_receive() == Transfer::detached);
  }
  SECTION("a sender's half message is dropped") {
    REQUIRE(try_send(*pair.outbox, large) == Transfer::would_block);
    pair.outbox->detach();
    REQUIRE(pair.try_receive() == Transfer::done);
    CHECK(text_in(pair.message) == "first");
    CHECK(pair.try_receive() == Transfer::detached);
  }
  SECTION("a receiver that leaves in mid-message wakes the sender, whose send fails") {
    REQUIRE(try_send(*pair.outbox, large) == Transfer::would_block);
    REQUIRE(pair.try_receive() == Transfer::done);
    REQUIRE(pair.try_receive() == Transfer::would_block);
    reset_latch(pair.rig.sender(0));
    pair.inbox->detach(0);
    CHECK(latch_is_set(pair.rig.sender(0)));
    CHECK(try_send(*pair.outbox, large) == Transfer::detached);
  }
  SECTION("sends fail at once after the receiver has left") {
    pair.inbox->detach(0);
    const Flush flush = queue == "local" ? Flush::now : Flush::when_due;
    CHECK(try_send(*pair.outbox, "second", flush) == Transfer::detached);
    CHECK(try_send(*pair.outbox, "third", flush) == Transfer::detached);
  }
}

TEST_CASE("either side may attach long after the other", "[gather][queue]") {
  const std::string queue = GENERATE(each_of("queue"));
  CAPTURE(queue);
  QueueRig rig(queue, 64);
  Message message = {};
  std::unique_ptr<Inbox> inbox;
  const bool receiver_first = GENERATE(true, false);
  if (receiver_first) {
    inbox = rig.queues().attach_receiver(rig.receiver());
    CHECK(inbox->try_receive(0, message) == Transfer::would_block);
  }
  const std::unique_ptr<Outbox> outbox = rig.queues().attach_sender(rig.sender(0), 0);
  CHECK(latch_is_set(rig.receiver()) == receiver_first);
  CHECK(try_send(*outbox, "early") == Transfer::done);
  outbox->finish();
  if (!receiver_first) inbox = rig.queues().attach_receiver(rig.receiver());
  REQUIRE(inbox->receive(0, message) == Transfer::done);
  CHECK(text_in(message) == "early");
  CHECK(inbox->receive(0, message) == Transfer::detached);
}

TEST_CASE("both sides refuse a length past the limit", "[gather][queue]") {
  const std::string queue = GENERATE(each_of("queue"));
  CAPTURE(queue);
  Pair pair(queue, 64);
  const std::vector<std::byte> block(megabyte);
  const std::vector<Bytes> fragments(gigabyte / megabyte, block);
  CHECK_THROWS_AS(pair.outbox->try_send(fragments, Flush::now), Broken);
  REQUIRE(try_send(*pair.outbox, "") == Transfer::done);
  const LengthWord corrupt = {.payload_bytes = gigabyte};
  std::memcpy(pair.rig.queues()[0].ring.data, &corrupt, sizeof corrupt);
  CHECK_THROWS_AS(pair.try_receive(), Broken);
}

TEST_CASE("each queue locks and sets latches as often as its original", "[gather][queue]") {
  // For 20 messages of 16 bytes in the ring, sent and then received. A quarter ring holds 8.
  const auto [queue, sender_cycles, sender_sets, receiver_cycles, receiver_sets] =
      GENERATE(table<std::string, uint64_t, uint64_t, uint64_t, uint64_t>({
          {"spinlock", 5 * 20, 20, 2 * 20 - 1, 19},
          {"full-barrier", 0, 20, 0, 19},
          {"rw-barrier", 0, 20, 0, 19},
          {"local", 3 * 3, 3, 2 * 20 - 1, 19},
          {"batch-receive", 0, 20, 0, 0},
          {"batch-send", 0, 4, 0, 19},
          {"batch", 0, 4, 0, 0},
          {"global", 20, 20, 2, 0},
          {"lazy-consume", 0, 20, 0, 2},
          {"lazy-send", 0, 3, 0, 2},
          {"stream", 0, 0, 0, 0},
      }));
  CAPTURE(queue);
  QueueRig rig(queue, 512);
  const Queue shared = rig.queues()[0];
  const std::unique_ptr<Outbox> outbox = rig.queues().attach_sender(rig.sender(0), 0);
  const std::unique_ptr<Inbox> inbox = rig.queues().attach_receiver(rig.receiver());
  const auto cycles = [&](Client& client) {
    return client.stats_of(shared.lock.id).acquires.get();
  };
  const auto sets = [&](Client& client) {
    return client.stats().counters[static_cast<size_t>(shared.stats.latch_sets)].get();
  };
  for (int sent = 0; sent < 20; ++sent) try_send(*outbox, "12345678", Flush::when_due);
  outbox->try_flush();
  Message message = {};
  for (int taken = 0; taken < 20; ++taken)
    REQUIRE(inbox->try_receive(0, message) == Transfer::done);

  // Each side locks once to attach. The sender came first, so it looks once more for a receiver
  // if it needs one, and the receiver set its latch.
  const uint64_t looks = queue == "spinlock" || queue == "local" || queue == "stream" ? 0 : 1;
  CHECK(cycles(rig.sender(0)) == 1 + looks + sender_cycles);
  CHECK(sets(rig.sender(0)) == sender_sets);
  CHECK(cycles(rig.receiver()) == 1 + receiver_cycles);
  CHECK(sets(rig.receiver()) == 1 + receiver_sets);
}

// Several senders and a receiver take random turns, so calls resume at every kind of piece.
class RandomTurns {
 public:
  RandomTurns(const std::string& queue, uint64_t seed)
      : random_(seed),
        ring_(8 * (1 + random_.below(random_.below(2) == 0 ? 6 : 40))),
        rig_(queue, ring_, 1 + random_.below(3)),
        inbox_(rig_.queues().attach_receiver(rig_.receiver())),
        reader_(*inbox_) {
    for (uint32_t index = 0; index + 1 < rig_.end_count(); ++index) {
      senders_.push_back({rig_.queues().attach_sender(rig_.sender(index), index)});
    }
  }

  void play() {
    const int receiver_leaves_at = random_.below(4) == 0 ? random_.below(300) : -1;
    const int receiver_odds = 1 + random_.below(4);
    for (int turn = 0; turn < 100'000; ++turn) {
      if (turn == receiver_leaves_at) return leave();
      if (random_.below(5) >= receiver_odds) {
        send_step(senders_[random_.below(senders_.size())]);
      } else if (receive_step() == Transfer::detached) {
        for (const Sender& sender : senders_) {
          // Only a sender that left without flushing may lose messages that it had sent.
          if (!sender.left_abruptly) CHECK(sender.due.size() == (sender.under_way ? 1U : 0U));
          if (sender.open) check_cut_off_by_another();
        }
        return;
      }
    }
    FAIL("the queue is stuck");
  }

 private:
  struct Sender {
    std::unique_ptr<Outbox> outbox;
    std::deque<std::string> due = {};  // The last may be under way.
    int messages_left = 25;
    bool under_way = false;
    bool open = true;
    bool left_abruptly = false;
  };

  void send_step(Sender& sender) {
    if (!sender.open) return;
    if (random_.below(400) == 0) {
      sender.left_abruptly = true;
      return close(sender);
    }
    if (!sender.under_way && sender.messages_left == 0) {
      if (sender.outbox->try_flush() != Transfer::would_block) close(sender);
      return;
    }
    if (!sender.under_way) {
      --sender.messages_left;
      const size_t limit = random_.below(3) == 0 ? 3 * ring_ : ring_ / 4;
      sender.due.push_back(text_of(random_.below(limit + 1), random_.next()));
    }
    const Transfer result = send(sender);
    sender.under_way = result == Transfer::would_block;
    if (result != Transfer::detached) return;
    check_cut_off_by_another();
    sender.due.pop_back();
    close(sender);
  }

  // A sender that leaves half a message in a shared ring ends that queue for all.
  void check_cut_off_by_another() const {
    REQUIRE(rig_.queues().size() < senders_.size());
    REQUIRE(std::ranges::any_of(senders_, &Sender::left_abruptly));
  }

  // The same text always splits and flushes in the same way, as a resumed call must.
  static Transfer send(Sender& sender) {
    const Bytes whole = bytes_of(sender.due.back());
    const size_t cut = whole.size() % 3 == 0 ? whole.size() / 2 : whole.size();
    const std::array fragments = {whole.first(cut), whole.subspan(cut)};
    return sender.outbox->try_send(std::span(fragments).first(cut == whole.size() ? 1 : 2),
                                   whole.size() % 5 == 0 ? Flush::now : Flush::when_due);
  }

  static void close(Sender& sender) {
    sender.outbox->detach();
    sender.open = false;
  }

  Transfer receive_step() {
    if (!held_text_.empty()) REQUIRE(text_in(held_) == held_text_);
    held_text_.clear();
    const Transfer result = reader_.next(held_);
    if (result != Transfer::done) return result;
    Sender& sender = senders_.at(held_.sender);
    held_text_ = text_in(held_);
    REQUIRE(sender.due.size() > (sender.under_way ? 1U : 0U));
    REQUIRE(held_text_ == sender.due.front());
    sender.due.pop_front();
    return result;
  }

  void leave() {
    for (uint32_t queue = 0; queue < inbox_->size(); ++queue) {
      if (inbox_->is_open(queue)) inbox_->detach(queue);
    }
    for (Sender& sender : senders_) {
      if (!sender.open) continue;
      CHECK((sender.under_way ? send(sender) : try_send(*sender.outbox, "late")) ==
            Transfer::detached);
    }
  }

  Random random_;
  size_t ring_;
  QueueRig rig_;
  std::unique_ptr<Inbox> inbox_;
  RoundRobinReader reader_;
  std::vector<Sender> senders_;
  Message held_ = {};
  std::string held_text_;
};

TEST_CASE("random sizes pass through small rings, with random turns and detaching",
          "[gather][queue]") {
  const std::string queue = GENERATE(each_of("queue"));
  for (uint64_t seed = 1; seed <= 150; ++seed) {
    CAPTURE(queue, seed);
    RandomTurns(queue, seed).play();
  }
}

TEST_CASE("readers take tuples in their own orders", "[gather][reader]") {
  // Workers 0 and 2 have two tuples each, and worker 0 sends two more after the first is read.
  const auto [name, order] = GENERATE(table<std::string, std::string>({{"round-robin", "020200"},
                                                                       {"sticky", "000022"},
                                                                       {"drain", "002200"},
                                                                       {"directed", "000022"}}));
  CAPTURE(name);
  QueueRig rig("lazy-consume", 256, 3, {}, name == "directed");
  const std::unique_ptr<Inbox> inbox = rig.queues().attach_receiver(rig.receiver());
  std::vector<std::unique_ptr<Outbox>> workers;
  for (uint32_t index = 0; index < 3; ++index) {
    workers.push_back(rig.queues().attach_sender(rig.sender(index), index));
  }
  const auto index = static_cast<unsigned>(parse_value(setting_named("reader"), name).integer);
  std::string senders;
  ReaderRegistry::visit(index, [&]<typename R>(std::type_identity<R>) {
    R reader(*inbox);
    Message message = {};
    for (const int worker : {0, 0, 2, 2}) try_send(*workers[worker], "tuple");
    while (reader.next(message) == Transfer::done) {
      if (senders.empty()) {
        for (const int worker : {0, 0}) try_send(*workers[worker], "tuple");
      }
      senders += std::to_string(message.sender);
    }
    for (const auto& worker : workers) worker->finish();
    CHECK(reader.next(message) == Transfer::detached);
  });
  CHECK(senders == order);
}

TEST_CASE("only a queue that was written to is flagged", "[gather][reader]") {
  QueueRig rig("lazy-consume", 64, 70, {}, true);
  const std::unique_ptr<Inbox> inbox = rig.queues().attach_receiver(rig.receiver());
  try_send(*rig.queues().attach_sender(rig.sender(66), 66), "tuple");
  CHECK(inbox->take_ready(0) == 0);
  CHECK(inbox->take_ready(1) == 1 << 2);
  CHECK(inbox->take_ready(1) == 0);
}

TEST_CASE("the leader notices any tuple that is not the one due", "[gather]") {
  const size_t bytes = GENERATE(1, 7, 8, 20, 64);
  const TuplePlan plan = {.bytes_min = bytes, .bytes_max = bytes, .timed_gap = 1};
  std::array<uint64_t, 8> buffer = {};
  Tuples worker(plan, 3, 1);
  const Bytes tuple = worker.make_next(buffer.data());
  for (size_t position = 0; position < bytes; ++position) {
    std::byte& changed = std::as_writable_bytes(std::span(buffer))[position];
    changed ^= std::byte{0x80};
    CHECK_THROWS_AS(Tuples(plan, 3, 1).verify_next(tuple), Broken);
    changed ^= std::byte{0x80};
  }
  CHECK_THROWS_AS(Tuples(plan, 3, 1).verify_next(tuple.first(bytes - 1)), Broken);
  if (bytes >= 8)
    CHECK_THROWS_WITH(Tuples(plan, 4, 1).verify_next(tuple),
                      Catch::Contains("says tuple 0 of worker 3"));
  Tuples leader(plan, 3, 1);
  leader.verify_next(tuple);
  CHECK_THROWS_AS(leader.verify_next(tuple), Broken);  // The same one twice.
}

TEST_CASE("a latch stays set until its owner resets it", "[gather][latch]") {
  const std::string latch = GENERATE(each_of("latch"));
  CAPTURE(latch);
  QueueRig rig("lazy-send", 64, 1, {{"latch", latch}});
  Client& owner = rig.receiver();
  const EventId event = rig.queues()[0].stats.wait_to_receive;
  CHECK(set_latch(rig.sender(0), owner.number()) ==
        (latch == "signal" ? LatchSet::signalled : LatchSet::set));
  CHECK(set_latch(rig.sender(0), owner.number()) == LatchSet::already_set);
  CHECK(wait_latch(owner, event));
  CHECK(wait_latch(owner, event));
  reset_latch(owner);
  CHECK_FALSE(wait_latch(owner, event, 100 * microsecond));
  CHECK(set_latch(rig.sender(0), owner.number()) != LatchSet::already_set);
  CHECK(wait_latch(owner, event));
}

}  // namespace
}  // namespace shmlab
