#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_NO_POSIX_SIGNALS  // Forked children would inherit the handlers.
#include <catch2/catch.hpp>
#include <fstream>

namespace {

// Lets `./dev test` add up the suites.
struct Tally : Catch::TestEventListenerBase {
  using TestEventListenerBase::TestEventListenerBase;

  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    const char* const path = std::getenv("SHMLAB_TEST_TALLY");
    if (path == nullptr) return;
    std::ofstream(path, std::ios::app)
        << (stats.totals.assertions.allOk() ? "passed " : "failed ") << stats.testInfo.name << '\n';
  }
};

}  // namespace

CATCH_REGISTER_LISTENER(Tally)
