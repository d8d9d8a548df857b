#include "client/experiment/statistics.hpp"

#include <random>

#include "client/report/figures.hpp"
#include "tests/support/catch.hpp"

namespace shmlab {

TEST_CASE("intervals match the textbook", "[statistics]") {
  CHECK_FALSE(estimate_of_median({5}).low);
  const Estimate few = estimate_of_median({9, 10, 11});
  CHECK(few.high.value_or(0) == Approx(10 + 4.302653 / std::sqrt(3)));
  std::vector<double> twenty(20);
  std::iota(twenty.begin(), twenty.end(), 1);
  const Estimate many = estimate_of_median(twenty);
  CHECK(many.value == 10.5);
  CHECK(many.low == 6);
  CHECK(many.high == 15);
  CHECK(jain_index({4, 4, 0, 0}) == 0.5);
}

TEST_CASE("verdicts keep their error rate under drift, and see past a hiccup", "[statistics]") {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> noise(0, 0.05);
  std::lognormal_distribution<double> drift(0, 1);
  const auto share_called_different = [&](double gain, double hiccup) {
    constexpr int comparisons = 2000;
    int different = 0;
    for (int i = 0; i < comparisons; ++i) {
      std::vector<double> ours;
      std::vector<double> theirs;
      for (int round = 0; round < 7; ++round) {
        const double speed = drift(random);
        ours.push_back(speed * noise(random) * gain / (round == 3 ? hiccup : 1));
        theirs.push_back(speed * noise(random));
      }
      different += clear_sign(paired_ratio(ours, theirs)) != 0 ? 1 : 0;
    }
    return different / double{comparisons};
  };
  CHECK(share_called_different(1, 1) < 0.065);
  CHECK(share_called_different(1.2, 1) > 0.95);
  CHECK(share_called_different(1.3, 5) > 0.9);
  CHECK(clear_sign({1.019, 1.018, 1.02}) == 0);
}

TEST_CASE("figures have three significant digits and a unit", "[statistics]") {
  CHECK(show_number(999.6) == "1.00k");
  CHECK(show_number(9'996'000) == "10.0M");
  CHECK(show_number(42) == "42");
  CHECK(show_number(0.012345) == "0.0123");
  CHECK(show_time(2100) == "2.10us");
  CHECK(show_size(128 << 20) == "128MB");
}

}  // namespace shmlab
