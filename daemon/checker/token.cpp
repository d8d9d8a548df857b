#include "daemon/checker/token.hpp"

#include <xxhash.h>

#include "config/base/errors.hpp"

namespace shmlab::checker {
namespace {

// A number is written in base 16, lowest digit first; all digits but its last come from the second
// half of this alphabet.
constexpr std::string_view alphabet = "0123456789abcdefghijkmnpqrstvwxz";
constexpr uint64_t digest_limit = 1 << 16;
constexpr size_t header_count = 5;
constexpr uint64_t stepwise_flag = 8;  // Added to the order of the weakening.
constexpr size_t numbers_per_departure = 4;

uint64_t checksum_of(const std::vector<uint64_t>& numbers) {
  return XXH3_64bits(numbers.data(), numbers.size() * sizeof(uint64_t)) % digest_limit;
}

// Empty if the text is not a list of numbers that ends in their checksum.
std::vector<uint64_t> numbers_in(std::string_view text) {
  std::vector<uint64_t> numbers;
  uint64_t number = 0;
  uint32_t shift = 0;
  for (const char letter : text) {
    const size_t digit = alphabet.find(letter);
    if (digit == alphabet.npos || shift == 64) return {};
    number |= digit % 16 << shift;
    shift = digit < 16 ? 0 : shift + 4;
    if (digit < 16) numbers.push_back(std::exchange(number, 0));
  }
  if (shift != 0 || numbers.empty()) return {};
  const uint64_t checksum = numbers.back();
  numbers.pop_back();
  return checksum == checksum_of(numbers) ? numbers : std::vector<uint64_t>();
}

}  // namespace

std::string token_of(const Schedule& schedule, std::string_view model, uint64_t point) {
  const Weakening& weakening = schedule.weakening;
  const uint64_t order = static_cast<uint64_t>(weakening.order) +
                         (schedule.stepping == Stepping::free ? 0 : stepwise_flag);
  std::vector<uint64_t> numbers = {point % digest_limit, schedule.seed, weakening.line,
                                   weakening.barrier_id, order};
  for (const auto& [at, answer] : schedule.departures) {
    numbers.insert(numbers.end(), {at.thread, at.step, at.ordinal, answer});
  }
  numbers.push_back(checksum_of(numbers));
  std::string token = std::string(model) + "-";
  for (uint64_t number : numbers) {
    for (; number >= 16; number /= 16) token += alphabet[16 + number % 16];
    token += alphabet[number];
  }
  return token;
}

bool is_token_for(std::string_view token, uint64_t point) {
  const std::vector<uint64_t> numbers = numbers_in(token.substr(token.find('-') + 1));
  return !numbers.empty() && numbers[0] == point % digest_limit;
}

Schedule schedule_of(std::string_view token, std::string_view model, uint64_t point) {
  const size_t dash = token.find('-');
  const std::vector<uint64_t> numbers = numbers_in(token.substr(dash + 1));
  if (dash == token.npos || numbers.size() < header_count ||
      (numbers.size() - header_count) % numbers_per_departure != 0 ||
      (numbers[4] & ~stepwise_flag) > static_cast<uint64_t>(cpu::seq_cst)) {
    throw UserError("replay: '{}' is not a whole token from 'shmlab check'", token);
  }
  if (token.substr(0, dash) != model) {
    throw UserError("replay: this token is for --memory {}, not {}", token.substr(0, dash), model);
  }
  if (!is_token_for(token, point)) {
    throw UserError(
        "replay: this token is for other settings; give the workload and the settings "
        "of the check that printed it");
  }
  const auto at = [&](size_t index) { return static_cast<uint32_t>(numbers[index]); };
  Schedule schedule = {.seed = numbers[1],
                       .weakening = {at(2), at(3), static_cast<Order>(at(4) & ~stepwise_flag)},
                       .stepping = at(4) < stepwise_flag ? Stepping::free : Stepping::stepwise};
  for (size_t index = header_count; index < numbers.size(); index += numbers_per_departure) {
    schedule.departures.push_back(
        {{static_cast<ThreadId>(at(index)), at(index + 1), at(index + 2)}, at(index + 3)});
  }
  return schedule;
}

}  // namespace shmlab::checker
