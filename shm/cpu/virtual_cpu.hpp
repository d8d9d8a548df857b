// What runs behind the cpu interface in the simulator. This base class acts on memory at once, and
// serves set-up and checks at rest. The model and the checker override it while processes run.
#pragma once

#include <cstring>
#include <source_location>

#include "shm/cpu/order.hpp"

namespace shmlab::sim {

using Site = std::source_location;

// An atomic word of 1, 2, 4 or 8 bytes. Values travel zero-extended.
struct Word {
  void* address;
  uint32_t bytes;

  uint64_t read() const {
    if (bytes == 4) return *static_cast<const uint32_t*>(address);
    if (bytes == 8) return *static_cast<const uint64_t*>(address);
    if (bytes == 1) return *static_cast<const uint8_t*>(address);
    return *static_cast<const uint16_t*>(address);
  }
  void write(uint64_t value) const {
    if (bytes == 4) {
      *static_cast<uint32_t*>(address) = static_cast<uint32_t>(value);
    } else if (bytes == 8) {
      *static_cast<uint64_t*>(address) = value;
    } else if (bytes == 1) {
      *static_cast<uint8_t*>(address) = static_cast<uint8_t>(value);
    } else {
      *static_cast<uint16_t*>(address) = static_cast<uint16_t>(value);
    }
  }
  uint64_t updated(uint64_t old, cpu::Update kind, uint64_t operand) const {
    if (kind == cpu::Update::exchange) return operand;
    if (kind == cpu::Update::add) return (old + operand) & (~uint64_t{0} >> (64 - 8 * bytes));
    return kind == cpu::Update::bit_or ? old | operand : old & operand;
  }
};

class VirtualCpu {
 public:
  using Order = cpu::Order;

  virtual ~VirtualCpu() = default;

  virtual uint64_t load(Word word, Order /*order*/, Site /*site*/) { return word.read(); }
  // The load that opens Atomic::change(). A CAS on the word comes next.
  virtual uint64_t guess(Word word, Site site) { return load(word, cpu::relaxed, site); }
  virtual void store(Word word, uint64_t value, Order /*order*/, Site /*site*/) {
    word.write(value);
  }
  virtual uint64_t update(Word word, cpu::Update kind, uint64_t operand, Order /*order*/,
                          Site /*site*/) {
    const uint64_t old = word.read();
    word.write(word.updated(old, kind, operand));
    return old;
  }
  // Returns the value found, which equals `expected` exactly when it swapped.
  virtual uint64_t compare_exchange(Word word, uint64_t expected, uint64_t desired, Order /*order*/,
                                    Site /*site*/) {
    const uint64_t old = word.read();
    if (old == expected) word.write(desired);
    return old;
  }
  // Pauses and loads until the word differs from `value`, which it then updates, or until
  // `max_spins` pauses. Returns their number, at least 1.
  virtual uint32_t spin_while_equal(Word word, uint64_t& value, uint32_t /*max_spins*/, Site site) {
    pause(site);
    value = load(word, cpu::relaxed, site);
    return 1;
  }

  // The caller uses the bytes itself as soon as this returns.
  virtual void touch(const void* /*shared*/, size_t /*bytes*/, cpu::Access /*access*/,
                     Site /*site*/) {}
  virtual void prefetch(const void* /*shared*/) {}
  virtual void prefetch_for_write(const void* /*shared*/) {}
  virtual void fence(Order /*order*/, Site /*site*/) {}
  virtual void light_fence(Site /*site*/) {}
  virtual void heavy_fence(Site /*site*/) {}

  virtual cpu::WaitResult wait(Word /*word*/, uint32_t /*expected*/, Nanoseconds /*timeout*/,
                               Site /*site*/) {
    return cpu::WaitResult::woken;
  }
  virtual uint32_t wake(Word /*word*/, uint32_t /*count*/, Site /*site*/) { return 0; }
  virtual void start_over(Site /*site*/) {}
  virtual void begin_traceless() {}
  virtual void end_traceless() {}
  virtual uint64_t drawn(uint64_t outcome, uint64_t /*count*/) { return outcome; }
  virtual void pause(Site /*site*/) {}
  virtual void yield(Site /*site*/) {}
  virtual void sleep_for(Nanoseconds /*time*/, Site /*site*/) {}
  virtual void compute(Nanoseconds /*time*/) {}
  virtual Nanoseconds now() { return 0; }
  virtual uint32_t current_node() { return 0; }
};

inline VirtualCpu direct_cpu;
inline VirtualCpu* current_cpu = &direct_cpu;

// Routes the cpu interface to an engine for as long as this lives.
class UsingCpu {
 public:
  explicit UsingCpu(VirtualCpu& engine) : before_(current_cpu) { current_cpu = &engine; }
  UsingCpu(const UsingCpu&) = delete;
  UsingCpu& operator=(const UsingCpu&) = delete;
  ~UsingCpu() { current_cpu = before_; }

 private:
  VirtualCpu* before_;
};

}  // namespace shmlab::sim
