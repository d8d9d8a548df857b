// The replacement policies, against plain restatements of their rules.
#include <algorithm>
#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "shm/core/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;
using Trace = std::vector<int>;
using Line = std::deque<int>;  // Oldest first.

const std::string with_queues = "lru,fifo,2q,arc,sieve,s3-fifo";

// Skewed requests whose favourites change, with scans and loops between them.
Trace mixed_trace() {
  Random random(11);
  Trace pages;
  for (int phase = 0; phase < 12; ++phase) {
    for (int i = 0; i < 300; ++i)
      pages.push_back(phase / 3 * 20 + random.below(1 + random.below(150)));
    for (int i = 0; i < 120; ++i) pages.push_back(1000 + phase % 2 * phase * 100 + i % 60);
  }
  return pages;
}

std::string saved(const TempFolder& folder, const Trace& trace) {
  std::string text;
  for (const int page : trace) text += std::to_string(page) + "\n";
  return folder.write("trace", text);
}

bool holds(const Line& line, int page) { return std::ranges::count(line, page) > 0; }
bool take(Line& line, int page) { return std::erase(line, page) > 0; }
int take_oldest(Line& line) {
  const int page = line.front();
  line.pop_front();
  return page;
}

// Each request gives whether it hit.
struct PlainPool {
  size_t size;
  Line first = {};
  Line second = {};
  Line ghosts = {};
  Line second_ghosts = {};
  std::map<int, int> count = {};
  double target = 0;
  size_t hand = 0;

  bool is_full() const { return first.size() + second.size() == size; }
  void bury(int page, size_t limit) {
    ghosts.push_back(page);
    if (ghosts.size() > limit) ghosts.pop_front();
  }

  bool fifo(int page) {
    if (holds(first, page)) return true;
    if (is_full()) first.pop_front();
    first.push_back(page);
    return false;
  }

  bool lru(int page) {
    const bool hit = take(first, page);
    fifo(page);
    return hit;
  }

  bool two_queues(int page) {
    if (take(second, page)) second.push_back(page);
    if (holds(first, page) || holds(second, page)) return true;
    const bool known = take(ghosts, page);
    if (is_full() && first.size() > size / 4) bury(take_oldest(first), size / 2);
    if (is_full()) second.pop_front();
    (known ? second : first).push_back(page);
    return false;
  }

  bool arc(int page) {
    if (take(first, page) || take(second, page)) return second.push_back(page), true;
    const auto b1 = static_cast<double>(ghosts.size());
    const auto b2 = static_cast<double>(second_ghosts.size());
    const bool in_b1 = take(ghosts, page);
    const bool in_b2 = take(second_ghosts, page);
    if (in_b1) target = std::min<double>(size, target + std::max(1.0, b2 / b1));
    if (in_b2) target = std::max(0.0, target - std::max(1.0, b1 / b2));
    if (!in_b1 && !in_b2 && is_full()) {
      if (first.size() == size) {
        first.pop_front();
      } else if (first.size() + ghosts.size() == size) {
        ghosts.pop_front();
      } else if (b1 + b2 == size) {
        second_ghosts.pop_front();
      }
    }
    const auto t1 = static_cast<double>(first.size());
    if (is_full() && (second.empty() || t1 > target || (t1 == target && t1 > 0 && in_b2)))
      ghosts.push_back(take_oldest(first));
    if (is_full()) second_ghosts.push_back(take_oldest(second));
    (in_b1 || in_b2 ? second : first).push_back(page);
    return false;
  }

  bool sieve(int page) {
    if (holds(first, page)) return count[page] = 1, true;
    if (is_full()) {
      while (std::exchange(count[first[hand]], 0) == 1) hand = (hand + 1) % size;
      take(first, first[hand]);
      if (hand == first.size()) hand = 0;
    }
    first.push_back(page);
    return false;
  }

  bool s3_fifo(int page) {
    if (holds(first, page) || holds(second, page))
      return count[page] = std::min(count[page] + 1, 3), true;
    const bool known = take(ghosts, page);
    const bool main_is_long = second.size() > size - size / 10;
    while (!main_is_long && is_full() && !first.empty()) {
      const int oldest = take_oldest(first);
      std::exchange(count[oldest], 0) >= 2 ? second.push_back(oldest) : bury(oldest, size * 9 / 10);
    }
    while (is_full()) {
      if (const int oldest = take_oldest(second); count[oldest]-- > 0) second.push_back(oldest);
    }
    (known ? second : first).push_back(page);
    count[page] = 0;
    return false;
  }
};

int fewest_misses(const Trace& trace, size_t size) {
  std::map<int, Trace::const_iterator> next_request;
  int misses = 0;
  for (auto at = trace.begin(); at != trace.end(); ++at) {
    misses += next_request.contains(*at) ? 0 : 1;
    if (!next_request.contains(*at) && next_request.size() == size)
      next_request.erase(
          std::ranges::max_element(next_request, {}, [](auto& each) { return each.second; }));
    next_request[*at] = std::find(at + 1, trace.end(), *at);
  }
  return misses;
}

int expected_misses(const std::string& policy, const Trace& trace, size_t size) {
  if (policy == "optimal") return fewest_misses(trace, size);
  const std::map<std::string, bool (PlainPool::*)(int)> rules = {
      {"fifo", &PlainPool::fifo}, {"lru", &PlainPool::lru},     {"2q", &PlainPool::two_queues},
      {"arc", &PlainPool::arc},   {"sieve", &PlainPool::sieve}, {"s3-fifo", &PlainPool::s3_fifo}};
  PlainPool pool = {size};
  const auto request = rules.at(policy);
  return static_cast<int>(
      std::ranges::count_if(trace, [&](int page) { return !(pool.*request)(page); }));
}

}  // namespace

TEST_CASE("one client's misses are those of each policy's rules", "[policies]") {
  const TempFolder folder;
  const Trace trace = mixed_trace();
  std::map<std::pair<std::string, size_t>, int> expected;
  for (const char* way : {"--buffers 1,3,23,70", "--buffers 1,3,23,70 --count-only off",
                          "--buffers 23 --count-only off --alloc two-locks --mapping lock-free",
                          "--buffers 23 --machine graviton2-64c"}) {
    const Json result = result_of(fmt::format("compare buffers --trace {} --policy {},optimal {}",
                                              saved(folder, trace), with_queues, way));
    REQUIRE(result["points"].size() >= 7);
    for (const Json& point : result["points"]) {
      const std::string policy = point["settings"]["policy"];
      const size_t size = point["settings"]["buffers"];
      CAPTURE(way, policy, size);
      int& misses = expected[{policy, size}];
      if (misses == 0) misses = expected_misses(policy, trace, size);
      CHECK(point["metrics"]["misses"] == misses);
      CHECK(point["metrics"]["hits"] == trace.size() - misses);
      CHECK(point["metrics"]["evictions"] == misses - size);
    }
  }
}

TEST_CASE("every policy keeps the invariants in a crowded pool", "[policies]") {
  const std::string flags = GENERATE("--alloc victim-first", "--alloc two-locks --header spinlock",
                                     "--mapping lock-free --access-strategy bulk-read");
  const Json result = result_of(
      "compare buffers --clients 16 --buffers 32 --pages 96 --writes 20 --drops 10 --cleanups 2 "
      "--ops 500 --think 0 --read-time 0 --write-time 25us --bgwriters 2 --bgwriter-delay 1ms "
      "--checkpoint-interval 5ms --repeat 1 --policy " +
      with_queues + " " + flags);
  REQUIRE(result["points"].size() == 6);
  for (const Json& point : result["points"]) {
    const Json& metrics = point["metrics"];
    CAPTURE(point["settings"].dump());
    CHECK(metrics["hits"].get<int>() + metrics["misses"].get<int>() == 8000);
    CHECK(metrics["pages_dropped"] > 0);
    CHECK(metrics["writes_by_backends"] > 0);
  }
}

TEST_CASE("every policy passes the checker", "[policies]") {
  const Json result =
      result_of("check buffers --policy all --alloc all --search pct --schedules 800");
  REQUIRE(result["points"].size() == 14);
  for (const Json& point : result["points"]) CHECK(point["metrics"]["schedules"] == 800);
}

TEST_CASE("a prewarmed pool has its own policy's pages", "[policies]") {
  const std::string run =
      "compare buffers --policy fifo,sieve,s3-fifo --clients 1 --buffers 4000 "
      "--pages 40000 --pattern zipf --think 0 --read-time 0 --prewarm on --repeat 1 --ops ";
  const Json early = result_of(run + "10000")["points"];
  const Json late = result_of(run + "400000")["points"];
  for (size_t policy = 0; policy < 3; ++policy) {
    CHECK(early[policy]["metrics"]["hit_ratio"].get<double>() ==
          Approx(late[policy]["metrics"]["hit_ratio"].get<double>()).margin(0.015));
  }
}

TEST_CASE("on the model, a lock on every hit costs what a bit does not", "[policies]") {
  const Json points = result_of(
      "compare buffers --policy clock,sieve,lru --machine xeon-2s64c --clients 32 --pages 2000 "
      "--think 2us --warmup 200us --duration 1ms --repeat 1")["points"];
  const auto rate = [&](size_t index) {
    return points[index]["throughput"]["median"].get<double>();
  };
  CHECK(rate(1) == Approx(rate(0)).epsilon(0.1));
  CHECK(rate(2) < rate(0) / 4);
  CHECK(points[2]["locks"][0]["name"] == "BufferPolicy");
}

TEST_CASE("a bgwriter cleans the old end of a queue, and a ring spares the rest", "[policies]") {
  const Json cleaned = point_of(
      "run buffers --policy lru --machine xeon-4s32c --clients 2 --buffers 4000 --writes 50 "
      "--think 20us --duration 30ms --bgwriter-delay 1ms --repeat 1")["metrics"];
  CHECK(cleaned["writes_by_bgwriter"] > 5 * cleaned["writes_by_backends"].get<int>());
  CHECK(point_of("run buffers --policy arc --clients 1 --pattern scan --read-time 0 --ops 5000 "
                 "--repeat 1")["metrics"]["buffers_used"] == 94);
}

TEST_CASE("what cannot go with a policy is refused", "[policies]") {
  const auto [flags, message] = GENERATE(table<std::string, std::string>({
      {"--policy optimal", "needs --trace"},
      {"--policy optimal --trace - --clients 2", "needs --clients 1"},
      {"--policy optimal --trace - --ops 9", "cannot go with --ops"},
      {"--policy lru --sweep cas", "no effect without --policy clock"},
      {"--policy arc --bgwriter reclaimer", "clock sweep"},
      {"--count-only on --trace - --writes 5", "count-only cannot go with writes 5"},
  }));
  const Outcome outcome = shell("seq 9 | shmlab run buffers " + flags);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(message));
}

}  // namespace shmlab::test
