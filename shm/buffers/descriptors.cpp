#include "shm/buffers/descriptors.hpp"

#include "shm/locks/latch.hpp"

namespace shmlab {
namespace {

using namespace buffer_state;

const char* fault_at_rest(const BufferDesc& descriptor, BufferState state) {
  const bool tagged = (state & tag_valid) != 0;
  if ((state & pins) != 0) return "is still pinned";
  if ((state & (locked | io_in_progress | pin_count_waiter | setting_hints)) != 0) {
    return "is still locked, waited for or in the middle of I/O";
  }
  if (usage_count(state) > usage_count_max) return "has a usage count above 5";
  if ((state & valid) != 0 && !tagged) return "is valid without a tag";
  if ((state & dirty) != 0 && (state & valid) == 0) return "is dirty without being valid";
  if (tagged && descriptor.contents.peek() != descriptor.tag.peek()) {
    return "holds another page than its tag names";
  }
  if (descriptor.unwritten_changes.peek() != 0 && (state & dirty) == 0) {
    return "is marked clean, but has changes that were never written";
  }
  return nullptr;
}

}  // namespace

Descriptors::Descriptors(Layout& layout, ProcNumber proc_count)
    : header_event_(layout.catalog().lock("BufferHeader")),
      content_event_(layout.catalog().lock("BufferContent")),
      cas_retries_(layout.catalog().cas_retries()),
      strategy_(layout.strategies()[setting::header]) {
  const uint32_t count = layout.strategies()[setting::buffers];
  HeaderRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    Shape record = Shape::of<BufferDesc>();
    Shape apart;
    if (S::has_spinlock) {
      header_lock_offset_ = record.append("header_lock", SpinLock::shape(layout.strategies()));
    }
    is_combined_ = S::has_combined_state;
    if (is_combined_) {
      content_offset_ = header_lock_offset_ = record.append("", strategy_shape<CombinedState>());
    } else {
      const Shape lock = LwLock::shape(layout.strategies());
      content_offset_ =
          S::embeds_content_lock ? record.append("content_lock", lock) : apart.append("", lock);
    }
    io_done_ = ConditionVariableField(layout, record, "io_done", proc_count);
    records_ = layout.records("BufferDesc", record.pad_to(cpu::line_bytes), count);
    if constexpr (requires { S::has_pin_slots; }) {
      pin_slots_ = layout.array<PinSlots>("PinSlots", proc_count);
    }
    constexpr size_t old_lwlock_bytes = 32;
    content_records_ = S::embeds_content_lock
                           ? records_
                           : layout.records("BufferContent", apart.pad_to(old_lwlock_bytes), count);
  });
}

std::optional<PageTag> Descriptors::page_at(const Place& place) const {
  const uintptr_t start = place.region->records.start();
  if (start != records_.start() && start != content_records_.start()) return {};
  const auto buffer = static_cast<BufferId>(place.index);
  if ((peek_state(buffer) & tag_valid) == 0) return {};
  return (*this)[buffer].tag.peek();
}

void Descriptors::wake_pin_waiter(Client& client, BufferId buffer) const {
  const BufferState state = lock(client, buffer);
  if ((state & pin_count_waiter) == 0 || pin_count(client, buffer, state) != 1) {
    unlock(client, buffer, state);
    return;
  }
  const ProcNumber waiter = (*this)[buffer].pin_waiter.get();
  unlock(client, buffer, state & ~pin_count_waiter);
  set_latch(client, waiter);
}

std::optional<BufferState> Descriptors::claim(Client& client, BufferId buffer,
                                              uint32_t usage_limit) const {
  const BufferState state = lock(client, buffer);
  if (usage_count(state) > usage_limit || pin_count(client, buffer, state) != 0) {
    unlock(client, buffer, state);
    return std::nullopt;
  }
  pin_and_unlock(client, buffer, state);
  return state;
}

Examined Descriptors::examine_unlocked(Client& client, BufferId buffer) const {
  const BufferState state =
      with_header(client, buffer, [](auto s, const BufferHeader& h) { return s.age_or_claim(h); });
  if ((state & pins) != 0) return {Examined::Outcome::pinned, state};
  return {usage_count(state) > 0 ? Examined::Outcome::aged : Examined::Outcome::claimed, state};
}

bool Descriptors::all_pinned(Client& client) const {
  for (BufferId buffer = 0; buffer < size(); ++buffer) {
    const BufferState state = lock(client, buffer);
    const bool pinned = pin_count(client, buffer, state) != 0;
    unlock(client, buffer, state);
    if (!pinned) return false;
  }
  return true;
}

void Descriptors::install(BufferId buffer, const Resident& resident) const {
  BufferDesc& descriptor = (*this)[buffer];
  descriptor.tag.init(resident.tag);
  descriptor.contents.init(resident.tag);
  descriptor.unwritten_changes.init(resident.dirty ? 1 : 0);
  set_state_at_rest(
      buffer, tag_valid | valid | resident.usage_count * one_usage | (resident.dirty ? dirty : 0));
}

void Descriptors::set_state_at_rest(BufferId buffer, BufferState state) const {
  is_combined_ ? combined(buffer).init(CombinedState::release_ok | state)
               : (*this)[buffer].state.init(state);
}

void Descriptors::check_at_rest(Violations& violations) const {
  for (BufferId buffer = 0; buffer < size(); ++buffer) {
    if (const char* fault = fault_at_rest((*this)[buffer], peek_state(buffer))) {
      violations.push_back({"buffer-state", fmt::format("buffer {} {}", buffer, fault)});
      return;
    }
  }
}

Descriptors::Census Descriptors::census() const {
  Census census;
  for (BufferId buffer = 0; buffer < size(); ++buffer) {
    const BufferState state = peek_state(buffer);
    if ((state & tag_valid) == 0) continue;
    ++census.used;
    ++census.by_usage[std::min(usage_count(state), usage_count_max)];
    census.dirty += (state & dirty) != 0 ? 1 : 0;
    census.pinned += (state & pins) != 0 ? 1 : 0;
  }
  return census;
}

}  // namespace shmlab
