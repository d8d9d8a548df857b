// A counting semaphore that anyone may post and only its owner takes.
#pragma once

#include "shm/cpu/cpu.hpp"

namespace shmlab {

class Semaphore {
 public:
  void post() {
    if ((word_.fetch_add(one_post) & sleeping) != 0) word_.wake();
  }

  void take() {
    uint32_t word = word_.load(cpu::relaxed);  // Relaxed: only a first guess for the CAS.
    while (true) {
      if (word >= one_post) {
        if (word_.compare_exchange(word, (word - one_post) & ~sleeping)) return;
      } else if (word_.compare_exchange(word, sleeping)) {
        word_.wait(sleeping);
        word = word_.load(cpu::relaxed);  // Relaxed: as above.
      }
    }
  }

  bool at_rest() const { return word_.peek() == 0; }

 private:
  static constexpr uint32_t sleeping = 1;  // Saves the poster a system call when clear.
  static constexpr uint32_t one_post = 2;

  cpu::Atomic<uint32_t> word_;
};

}  // namespace shmlab
