#include "shm/test_locks/test_locks.hpp"

namespace shmlab {
namespace {

// A standing daemon must have room for any run that attaches.
uint32_t room_for(const Segment& segment, const CountSetting& setting) {
  return segment.standing() ? limit_of(setting) : segment.settings()[setting];
}

}  // namespace

template <typename Lock>
TestLocks<Lock>::TestLocks(Segment& segment, const std::string& region) {
  Layout& layout = segment.layout();
  const uint32_t count = room_for(segment, setting::locks);
  const uint32_t lines = room_for(segment, setting::lines);

  Shape record;
  lock_ = LockField<Lock>(layout, record, "", "test");
  const bool needs_pair = segment.standing() || lines == 0;
  beside_offset_ = needs_pair ? record.append("data", Shape::of<GuardedPair>()) : 0;
  locks_ = layout.records(region, record.pad_to(segment.settings()[setting::padding]), count);

  Shape data = Shape::of<GuardedPair>().pad_to(round_up(lines * cpu::line_bytes, cpu::apart_bytes));
  data_ = layout.records(region + "Data", std::move(data), lines == 0 ? 0 : count,
                         segment.standing() ? Paging::sparse : Paging::dense);
  writes_ = layout.one<cpu::Atomic<uint64_t>>(region + "Writes");
  used_ = layout.one<cpu::Observed<uint32_t>>(region + "Used");
}

template <typename Lock>
void TestLocks<Lock>::check_at_rest(Violations& violations) const {
  uint64_t stored = 0;
  for (uint32_t index = 0; index < std::min<size_t>(used_->get(), locks_.size()); ++index) {
    if (beside_offset_ != 0) stored += data(index, 0).pair(0).second.peek();
    if (data_.size() != 0) stored += data(index, 1).pair(0).second.peek();
  }
  if (stored == writes_->peek()) return;
  violations.push_back({"lost-update", fmt::format("{} writes were made under the test locks, but "
                                                   "the guarded words add up to {}",
                                                   writes_->peek(), stored)});
}

template class TestLocks<LwLock>;
template class TestLocks<SpinLock>;

const Module test_lwlocks_module = {.title = locks_title,
                                    .uses = {&lwlock_module},
                                    .settings = {&setting::locks, &setting::lines},
                                    .part = make_part<TestLwLocks>};

const Module test_spinlocks_module = {.title = locks_title,
                                      .uses = {&spinlock_module},
                                      .settings = {&setting::locks, &setting::lines},
                                      .part = make_part<TestSpinLocks>};

}  // namespace shmlab
