#include "daemon/model/caches.hpp"

namespace shmlab::sim {

Caches::Caches(const Hardware& hardware, Agenda& agenda, uint64_t seed)
    : hardware_(hardware),
      agenda_(agenda),
      random_(seed),
      line_shift_(hardware.line_shift),
      copy_words_((hardware.cpus / hardware.threads_per_core + 63) / 64),
      stride_(sizeof(Line) + copy_words_ * sizeof(uint64_t)),
      requests_(process_slot(hardware.cpus_with_remote)),
      traffic_(requests_.size()) {
  for (Slot slot = process_slot(0); slot < requests_.size(); ++slot) {
    requests_[slot].core = static_cast<uint16_t>(cpu_of(slot) / hardware.threads_per_core);
    requests_[slot].cluster = static_cast<uint8_t>(cpu_of(slot) / hardware.cpus_per_cluster);
  }
  for (size_t number = traffic_.size(); number > 0; --number) {
    free_traffic_.push_back(static_cast<uint16_t>(number));
  }
}

void Caches::share(std::span<std::byte> memory) {
  blocks_[blocks_[0].bytes == 0 ? 0 : 1] = {
      reinterpret_cast<uintptr_t>(memory.data()), memory.size(),
      Mapping::anonymous(((memory.size() >> line_shift_) + 1) * stride_)};
}

const std::byte* Caches::address_of(const Line& line) const {
  const auto offset_in = [&](const Block& block) {
    return reinterpret_cast<uintptr_t>(&line) - block.lines.address();
  };
  const Block& block = blocks_[offset_in(blocks_[0]) < blocks_[0].lines.bytes().size() ? 0 : 1];
  return reinterpret_cast<const std::byte*>(block.start +
                                            (offset_in(block) / stride_ << line_shift_));
}

void Caches::reset_counts() {
  for (Line* line : moved_) {
    line->transfers = line->false_transfers = line->failed_cas = 0;
    line->time_lost = 0;
    line->wanted = line->fought_lead = 0;
  }
  moved_.clear();
}

Caches::Traffic& Caches::open_traffic(Line& line) {
  if (line.traffic == 0) {
    line.traffic = free_traffic_.back();
    free_traffic_.pop_back();
  }
  return traffic_[line.traffic - 1];
}

void Caches::close_if_quiet(Line& line, const Traffic& traffic) {
  if (traffic.serving != nobody || !traffic.watchers.empty()) return;
  free_traffic_.push_back(std::exchange(line.traffic, 0));
}

[[gnu::flatten]] void Caches::request(Slot slot, const Need& need, Ticks time) {
  Request& request = requests_[slot];
  Line& line = *need.line;
  request.need = need;
  request.asked_at = request.heard_at = request.starts_at = time;
  Traffic& traffic = open_traffic(line);
  if (traffic.serving == nobody) return serve(traffic, slot, time);
  request.need.head_start = 0;
  if (line.allows(request.core, !traffic.serving_writer)) {
    request.starts_at = std::max(time, traffic.due_at + requests_[traffic.serving].need.busy);
  }
  enqueue(traffic, slot);
}

void Caches::watch(Slot slot, const Need& need, Ticks time) {
  Request& request = requests_[slot];
  request.need = need;
  request.asked_at = never;
  request.starts_at = time;
  Traffic& traffic = open_traffic(*need.line);
  const bool losing = traffic.serving != nobody && traffic.serving_writer &&
                      requests_[traffic.serving].core != request.core;
  if (losing) return evict(traffic, slot);
  request.state = State::watching;
  request.next = static_cast<uint16_t>(traffic.watchers.size());
  traffic.watchers.push_back(static_cast<uint16_t>(slot));
}

// The spinner misses at its first poll after the line has gone.
void Caches::evict(Traffic& traffic, Slot watcher) {
  Request& request = requests_[watcher];
  request.asked_at = std::max(request.starts_at, traffic.lost_at) + random_.below(hardware_.pause);
  request.heard_at = request.starts_at =
      std::max(request.asked_at, traffic.due_at + requests_[traffic.serving].need.busy);
  enqueue(traffic, watcher);
}

// They ask again in no particular order. The writer's siblings share its cache, and stay.
void Caches::evict_watchers(Traffic& traffic) {
  std::vector<uint16_t>& watchers = traffic.watchers;
  uint16_t staying = 0;
  for (size_t position = 0; position < watchers.size(); ++position) {
    std::swap(watchers[position], watchers[position + random_.below(watchers.size() - position)]);
    const uint16_t watcher = watchers[position];
    if (requests_[watcher].core == requests_[traffic.serving].core) {
      requests_[watcher].next = staying;
      watchers[staying++] = watcher;
    } else {
      evict(traffic, watcher);
    }
  }
  watchers.resize(staying);
}

void Caches::enqueue(Traffic& traffic, Slot slot) {
  Request& request = requests_[slot];
  request.state = State::queued;
  request.ticket = next_ticket_++;
  request.next = nobody;
  Traffic::Queue& queue = traffic.queues[request.cluster];
  (queue.first == nobody ? queue.first : requests_[queue.last].next) = static_cast<uint16_t>(slot);
  queue.last = static_cast<uint16_t>(slot);
  traffic.waiting |= ClusterSet{1} << request.cluster;
}

Slot Caches::oldest(const Traffic& traffic, ClusterSet clusters) const {
  Slot best = traffic.queues[std::countr_zero(clusters)].first;
  while ((clusters &= clusters - 1) != 0) {
    const Slot first = traffic.queues[std::countr_zero(clusters)].first;
    if (requests_[first].ticket < requests_[best].ticket) best = first;
  }
  return best;
}

Slot Caches::dequeue(Traffic& traffic) {
  Slot chosen = nobody;
  ClusterSet tried = 0;
  for (uint32_t level = 0; level < Hardware::levels_on_socket && chosen == nobody; ++level) {
    const ClusterSet near = traffic.waiting & hardware_.within[traffic.cluster][level];
    if (near == traffic.waiting) break;
    if (near == std::exchange(tried, near)) continue;
    const Slot first = oldest(traffic, near);
    if (requests_[first].ticket < traffic.gates[level] ||
        random_.next() % 0x10000 < hardware_.near_chance) {
      chosen = first;
    }
  }
  if (chosen == nobody) chosen = oldest(traffic, traffic.waiting);
  const Request& request = requests_[chosen];
  traffic.queues[request.cluster].first = request.next;
  if (request.next == nobody) traffic.waiting &= ~(ClusterSet{1} << request.cluster);
  return chosen;
}

Caches::Price Caches::price(const Request& request) {
  const Line& line = *request.need.line;
  Price price = {hardware_.memory, 0, 0};
  first_uses_ += line.clusters == 0 ? 1 : 0;
  if (line.clusters != 0) {
    const bool write = request.need.write;
    const Route& route =
        hardware_.routes[write ? hardware_.farthest(request.cluster, line.clusters)
                               : hardware_.nearest(request.cluster, line.clusters)];
    if (line.owner != 0) {
      price = {route.latency, route.notice, write ? route.write_gap : route.mixed_gap};
    } else if (write) {
      price = {route.latency, route.notice, route.mixed_gap};
    } else {
      price = {route.shared_latency, 0, route.reread_gap};
    }
  }
  // Pairs of cores differ by about an eighth either way. It also keeps CPUs from falling into step.
  price.latency += random_.below(price.latency / 4 + 1) - price.latency / 8;
  if (request.need.head_start > 0) {
    const double overlapped = static_cast<double>(price.latency) * hardware_.overlapped_share;
    price.latency =
        std::max(price.latency - request.need.head_start, static_cast<Ticks>(overlapped));
  }
  return price;
}

[[gnu::flatten]] void Caches::serve(Traffic& traffic, Slot slot, Ticks time) {
  Request& request = requests_[slot];
  Line& line = *request.need.line;
  request.state = State::served;
  traffic.serving = static_cast<uint16_t>(slot);
  traffic.serving_writer = request.need.write;
  const bool sibling_fetched_it = line.allows(request.core, request.need.write) &&
                                  (!request.need.write || traffic.waiting == 0);
  if (sibling_fetched_it) {
    traffic.gap = 0;
    traffic.lost_at = traffic.due_at = std::max({time, request.asked_at, line.ready_at});
  } else {
    const Price cost = price(request);
    traffic.gap = std::min(cost.gap, std::max<Ticks>(cost.latency - cost.notice, 0));
    traffic.due_at = std::max({time, request.starts_at + cost.latency, line.ready_at + cost.gap});
    traffic.lost_at = std::max(request.heard_at + cost.notice,
                               line.ready_at + (line.owner != 0 ? keep_time() : 0));
  }
  agenda_.set(slot, traffic.due_at);
  if (request.need.write && !traffic.watchers.empty()) evict_watchers(traffic);
}

void Caches::move(const Request& request, Ticks time_lost) {
  const Need& need = request.need;
  Line& line = *need.line;
  if (line.clusters != 0 && !line.allows(request.core, need.write)) {
    if (line.transfers == 0) {
      moved_.push_back(&line);
      line.failed_cas = 0;
    }
    line.transfers += line.transfers != UINT32_MAX ? 1 : 0;
    if ((line.used & need.extent.parts) == 0 && (need.write || line.owner != 0))
      ++line.false_transfers;
    if (need.write || line.wanted == 0) line.count_writer_of(need.extent.first_byte);
    line.wanted |= need.extent.parts;
  }
  if (line.transfers != 0) line.time_lost += time_lost;
  if (need.write || line.clusters == 0) {
    for (size_t word = 0; word < copy_words_; ++word) line.copies()[word] = 0;
    line.clusters = 0;
    line.owner = static_cast<uint16_t>(request.core + 1);
    line.used = 0;
  } else if (line.owner != request.core + 1) {
    line.owner = 0;
  }
  line.copies()[request.core / 64] |= uint64_t{1} << request.core % 64;
  line.clusters |= ClusterSet{1} << request.cluster;
  line.used |= need.extent.parts;
  line.prefetched = false;
}

[[gnu::flatten]] bool Caches::end_wait(Slot slot, Ticks time) {
  Request& request = requests_[slot];
  if (request.state == State::queued) return false;
  Line& line = *request.need.line;
  Traffic& traffic = traffic_[line.traffic - 1];
  if (request.state == State::watching) {
    requests_[traffic.watchers.back()].next = request.next;
    traffic.watchers[request.next] = traffic.watchers.back();
    traffic.watchers.pop_back();
  } else if (traffic.due_at > time) {
    agenda_.set(slot, traffic.due_at);
    return false;
  } else {
    move(request, time - request.asked_at);
    line.ready_at = std::max(line.ready_at, time + request.need.busy);
    for (uint32_t level = 0; level < Hardware::levels_on_socket; ++level) {
      if ((hardware_.within[traffic.cluster][level] >> request.cluster & 1) != 0) break;
      traffic.gates[level] = next_ticket_;
    }
    traffic.cluster = request.cluster;
    traffic.serving = nobody;
    if (traffic.waiting != 0) serve(traffic, dequeue(traffic), time);
  }
  request.state = State::idle;
  close_if_quiet(line, traffic);
  return true;
}

[[gnu::flatten]] Ticks Caches::take(Slot slot, const Need& need, Ticks time) {
  Request request = requests_[slot];
  request.need = need;
  const Price cost = price(request);
  Line& line = *need.line;
  line.ready_at = std::max(time + cost.latency, line.ready_at + cost.gap);
  move(request, line.ready_at - time);
  return line.ready_at - time;
}

void Caches::hold_up_traffic(Line& line, Ticks end, bool changed, bool renews) {
  Traffic& traffic = traffic_[line.traffic - 1];
  if (traffic.serving != nobody) {
    traffic.due_at = std::max(traffic.due_at, end + traffic.gap);
    if (renews) traffic.lost_at = std::max(traffic.lost_at, end + keep_time());
  }
  if (!changed) return;
  // Only the writer's siblings can still be watching.
  for (const uint16_t watcher : traffic.watchers) {
    const Ticks seen_at = end + hardware_.sibling + random_.below(hardware_.pause);
    agenda_.set(watcher, std::min(agenda_.time_of(watcher), seen_at));
  }
}

}  // namespace shmlab::sim
