// Who listens to which channel, for the strategy that wakes by channel: a chained hash table with a
// node for each slot. Guarded by the queue lock, held exclusive.
#pragma once

#include <xxhash.h>

#include <algorithm>

#include "shm/notify/slot.hpp"

namespace shmlab::notify {

// Two channels with one key would only cost their listeners some needless wake-ups.
using ChannelKey = uint64_t;
inline ChannelKey key_of(DatabaseId database, std::string_view channel) {
  return XXH3_64bits_withSeed(channel.data(), channel.size(), database);
}

class ChannelIndex {
 public:
  ChannelIndex(Layout& layout, SlotNumber slot_count)
      : buckets_(layout.array<cpu::Plain<SlotNumber>>("NotifyChannelBucket", slot_count)),
        nodes_(layout.array<Node>("NotifyChannelNode", slot_count)) {}

  void add(SlotNumber number, ChannelKey key) const {
    node(number).key.set(key);
    node(number).next.set(bucket(key).get());
    bucket(key).set(number);
  }

  void remove(SlotNumber number) const {
    cpu::Plain<SlotNumber>* link = &bucket(node(number).key.get());
    while (link->get() != number) link = &node(link->get()).next;
    link->set(node(number).next.get());
  }

  template <typename Visit>
  void for_each_listener(ChannelKey key, Visit visit) const {
    for (SlotNumber at = bucket(key).get(); at != no_slot; at = node(at).next.get()) {
      if (node(at).key.get() == key) visit(at);
    }
  }

  bool at_rest() const {
    return std::ranges::all_of(buckets_, [](const auto& first) { return first.peek() == no_slot; });
  }

 private:
  struct Node {
    cpu::Plain<ChannelKey> key;
    cpu::Plain<SlotNumber> next;
    SHMLAB_FIELDS(key, next)
  };

  cpu::Plain<SlotNumber>& bucket(ChannelKey key) const { return buckets_[key % buckets_.size()]; }
  Node& node(SlotNumber number) const { return nodes_[number - 1]; }

  Array<cpu::Plain<SlotNumber>> buckets_;
  Array<Node> nodes_;
};

}  // namespace shmlab::notify
