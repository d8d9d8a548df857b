#include "shm/queues/queues.hpp"

#include "shm/queues/blocking.hpp"
#include "shm/registry/queue.hpp"

namespace shmlab {
namespace {

Queue mapped_in(const Queue& queue) {
  constexpr size_t smallest_page_bytes = 4 * kilobyte;
  for (size_t offset = 0; offset < queue.ring.bytes; offset += smallest_page_bytes) {
    reinterpret_cast<const cpu::Observed<uint8_t>*>(queue.ring.data + offset)->get();
  }
  return queue;
}

template <typename Strategy>
class OutboxOf final : public Outbox {
 public:
  OutboxOf(Client& client, const Queue& queue, uint32_t index) : sender_(client, queue, index) {}

  Transfer send(std::span<const Bytes> fragments, Flush flush) override {
    return shmlab::send(sender_, fragments, flush);
  }
  Transfer try_send(std::span<const Bytes> fragments, Flush flush) override {
    return sender_.try_send(fragments, flush);
  }
  Transfer try_flush() override { return sender_.try_flush(); }
  void finish() override { shmlab::finish(sender_); }
  void detach() override { sender_.detach(); }

 private:
  typename Strategy::Sender sender_;
};

template <typename Strategy>
class InboxOf final : public Inbox {
 public:
  InboxOf(Client& client, const Queues& queues, Array<cpu::Atomic<uint64_t>> ready)
      : Inbox(queues.size(), ready) {
    receivers_.reserve(size());
    for (uint32_t queue = 0; queue < size(); ++queue) {
      receivers_.emplace_back(client, mapped_in(queues[queue]));
    }
  }

  Transfer receive(uint32_t queue, Message& message) override {
    return from(queue, message, shmlab::receive(receivers_[queue], message));
  }
  Transfer try_receive(uint32_t queue, Message& message) override {
    return from(queue, message, receivers_[queue].try_receive(message));
  }
  Progress progress(uint32_t queue) const override { return receivers_[queue].progress(); }
  bool is_open(uint32_t queue) const override { return receivers_[queue].is_open(); }
  void detach(uint32_t queue) override { receivers_[queue].detach(); }
  void wait_for_any(EventId event) override {
    Strategy::wait_for_any(std::span(receivers_), event);
  }

 private:
  static Transfer from(uint32_t queue, Message& message, Transfer result) {
    if (!Strategy::shared_by_senders) message.sender = queue;
    return result;
  }

  std::vector<typename Strategy::Receiver> receivers_;
};

}  // namespace

uint64_t Inbox::take_ready(uint32_t word) {
  const uint32_t queues = std::min(count_ - word * queues_per_word, queues_per_word);
  if (ready_.size() == 0) return ~uint64_t{0} >> (queues_per_word - queues);
  // Relaxed: a flag that we miss is followed by a set of our latch.
  if (ready_[word].load(cpu::relaxed) == 0) return 0;
  const uint64_t flags = ready_[word].exchange(0);
  cpu::fence();  // We see the work of any sender that found its flag still up.
  return flags;
}

Queues::Queues(Layout& layout, const Plan& plan) : plan_(plan), stats_(layout.catalog()) {
  plan_.ring_bytes -= plan.ring_bytes % word_bytes;
  QueueRegistry::visit(plan.strategy, [&]<typename S>(std::type_identity<S>) {
    const uint32_t count = S::shared_by_senders ? 1 : plan.sender_count;
    const bool flagged = plan.ready_flags && S::notifies_of_all_work;
    const size_t words = round_up(count, Inbox::queues_per_word) / Inbox::queues_per_word;
    Shape header;
    lock_ = SpinLockField(layout, header, "mutex", "shm_mq");
    attachment_offset_ = header.append("", Shape::of<Attachment>());
    counters_offset_ = header.append("", Shape::of<typename S::Counters>());
    headers_ = layout.records("Queue", header.pad_to(cpu::apart_bytes), count);
    waiting_ =
        layout.array<WaitingSender>("WaitingSender", S::shared_by_senders ? plan.sender_count : 0);
    ready_ = layout.array<cpu::Atomic<uint64_t>>("QueueReady", flagged ? words : 0);
    Shape ring = {.bytes = plan_.ring_bytes + S::bytes_after_ring};
    rings_ = layout.records("Ring", ring.pad_to(cpu::apart_bytes), count, Paging::sparse);
  });
}

Queue Queues::operator[](uint32_t index) const {
  return {.lock = lock_.of(headers_, index),
          .attachment = &headers_.get<Attachment>(index, attachment_offset_),
          .counters = headers_.at(index) + counters_offset_,
          .ring = {rings_.at(index), plan_.ring_bytes, plan_.index_strategy},
          .stats = stats_,
          .waiting = waiting_,
          .ready_word = ready_.size() == 0 ? nullptr : &ready_[index / Inbox::queues_per_word],
          .ready_bit = uint64_t{1} << index % Inbox::queues_per_word};
}

std::unique_ptr<Outbox> Queues::attach_sender(Client& client, uint32_t sender) const {
  return QueueRegistry::visit(
      plan_.strategy, [&]<typename S>(std::type_identity<S>) -> std::unique_ptr<Outbox> {
        const Queue queue = (*this)[S::shared_by_senders ? 0 : sender];
        return std::make_unique<OutboxOf<S>>(client, mapped_in(queue), sender);
      });
}

std::unique_ptr<Inbox> Queues::attach_receiver(Client& client) const {
  return QueueRegistry::visit(plan_.strategy,
                              [&]<typename S>(std::type_identity<S>) -> std::unique_ptr<Inbox> {
                                return std::make_unique<InboxOf<S>>(client, *this, ready_);
                              });
}

Progress Queues::published(uint32_t index) const {
  return QueueRegistry::visit(plan_.strategy, [&]<typename S>(std::type_identity<S>) {
    const auto& counters = headers_.get<typename S::Counters>(index, counters_offset_);
    return Progress{counters.bytes_read.peek(), counters.bytes_written.peek()};
  });
}

void Queues::check_at_rest(Violations& violations) const {
  for (uint32_t index = 0; index < size(); ++index) {
    const auto [read, written] = published(index);
    if (written - read <= plan_.ring_bytes && (read | written) % word_bytes == 0) continue;
    violations.push_back({"invariant", fmt::format("queue {} ends with {} bytes read of {} written",
                                                   index, read, written)});
    return;
  }
}

}  // namespace shmlab
