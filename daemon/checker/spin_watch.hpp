// Recognises a spin loop in one thread: since it last changed anything, it has made the same access
// with the same result twice with a pause between, or eight times without. Further rounds are taken
// to get that result too, so they need no turn.
#pragma once

#include <vector>

#include "daemon/checker/step.hpp"

namespace shmlab::checker {

class SpinWatch {
 public:
  struct Access {
    Word word;
    Site site;
    Operation operation;
    std::array<uint64_t, 2> operands = {};
    uint64_t operations_done = 0;  // By the thread: its next operation is no further round.

    bool operator==(const Access& other) const {
      return word.address == other.word.address && site.line() == other.site.line() &&
             site.column() == other.site.column() && operation == other.operation &&
             operands == other.operands && operations_done == other.operations_done &&
             std::string_view(site.file_name()) == other.site.file_name();
    }
  };

  void forget() { polls_.clear(); }
  bool is_empty() const { return polls_.empty(); }
  void note_pause() { ++pauses_; }

  // The result, if this access belongs to a spin loop.
  std::optional<uint64_t> repeat(const Access& access) {
    const auto poll = std::ranges::find(polls_, access, &Poll::access);
    if (poll == polls_.end() || poll->count < bare_rounds) return std::nullopt;
    poll->is_repeated = true;
    return poll->result;
  }

  // An access that was really made, and changed nothing.
  void note(const Access& access, uint64_t result) {
    for (Poll& poll : polls_) poll.is_repeated = false;
    auto poll = std::ranges::find(polls_, access, &Poll::access);
    if (poll != polls_.end() && poll->result == result) {
      poll->count = poll->pauses == pauses_ ? poll->count + 1 : bare_rounds;
      return;
    }
    if (poll != polls_.end()) forget();  // It has news, so the other words are worth a fresh look.
    polls_.push_back({access, result, pauses_});
  }

  // Whether a word that the loop polls no longer holds what the loop last saw.
  bool is_outdated() const {
    return std::ranges::any_of(polls_, [](const Poll& poll) {
      const Word word = poll.access.word;
      return poll.is_repeated && word.address != nullptr && word.read() != poll.result;
    });
  }

 private:
  static constexpr uint32_t bare_rounds = 8;

  struct Poll {
    Access access;
    uint64_t result;
    uint64_t pauses;  // When it was first made.
    uint32_t count = 1;
    bool is_repeated = false;  // Since the thread's last real access.
  };

  std::vector<Poll> polls_;
  uint64_t pauses_ = 0;
};

}  // namespace shmlab::checker
