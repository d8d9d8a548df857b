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
    const auto take_or_sleep = [](uint32_t word) {
      return word >= one_post ? (word - one_post) & ~sleeping : sleeping;
    };
    while (word_.change(take_or_sleep) < one_post) word_.wait(sleeping);
  }

  bool at_rest() const { return word_.peek() == 0; }

 private:
  static constexpr uint32_t sleeping = 1;  // Saves the poster a system call when clear.
  static constexpr uint32_t one_post = 2;

  cpu::Atomic<uint32_t> word_;
};

}  // namespace shmlab
