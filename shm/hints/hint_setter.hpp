// Sets hints on one page, for as long as the caller's content lock lasts. A batch asks for the
// right once, and only when a tuple first needs it, so a fully hinted page costs nothing.
#pragma once

#include "shm/hints/pinned_page.hpp"

namespace shmlab {

template <typename Strategy, bool batch>
class HintSetter {
 public:
  explicit HintSetter(PinnedPage& page) : page_(page) {}
  HintSetter(const HintSetter&) = delete;
  HintSetter& operator=(const HintSetter&) = delete;
  // Like PostgreSQL's resource owner, this gives the right up after an error too.
  ~HintSetter() noexcept(false) {
    if (batch && right_ == Right::granted) Strategy::end_hints(page_);
  }

  // False if the hint was skipped.
  [[gnu::always_inline]] bool set(cpu::Atomic<uint16_t>& infomask, uint16_t value) {
    if (!batch || right_ == Right::not_asked) {
      right_ = Strategy::begin_hints(page_) ? Right::granted : Right::refused;
    }
    if (right_ == Right::refused) return false;
    infomask.store(value, cpu::relaxed);  // Relaxed: the strategy orders it against writes, or not.
    if (!batch) Strategy::end_hints(page_);
    return true;
  }

 private:
  enum class Right : uint8_t { not_asked, refused, granted };

  PinnedPage& page_;
  Right right_ = Right::not_asked;
};

}  // namespace shmlab
