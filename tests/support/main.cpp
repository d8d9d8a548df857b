// The main of every suite.
#define CATCH_CONFIG_RUNNER
#define CATCH_CONFIG_NO_POSIX_SIGNALS  // Forked children would inherit the handlers.
#include <pthread.h>

#include <csignal>
#include <fstream>

#include "tests/support/catch.hpp"

namespace {

#if CATCH_VERSION_MAJOR >= 3
using Listener = Catch::EventListenerBase;

std::string name_of(const Catch::TestCaseStats& stats) { return stats.testInfo->name; }

void behave_as_version_2(Catch::ConfigData& config) {
  config.allowZeroTests = true;  // A filter is given to every suite, and may match in only one.
  config.runOrder = Catch::TestRunOrder::Declared;
  // This version is a library, already compiled with its signal handlers.
  pthread_atfork(nullptr, nullptr, [] {
    for (const int number : {SIGINT, SIGILL, SIGFPE, SIGSEGV, SIGTERM, SIGABRT}) {
      std::signal(number, SIG_DFL);
    }
  });
}
#else
using Listener = Catch::TestEventListenerBase;

std::string name_of(const Catch::TestCaseStats& stats) { return stats.testInfo.name; }

void behave_as_version_2(Catch::ConfigData& /*config*/) {}
#endif

// Lets `./dev test` add up the suites.
struct Tally : Listener {
  using Listener::Listener;

  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    const char* const path = std::getenv("SHMLAB_TEST_TALLY");
    if (path == nullptr) return;
    std::ofstream(path, std::ios::app)
        << (stats.totals.assertions.allOk() ? "passed " : "failed ") << name_of(stats) << '\n';
  }
};

}  // namespace

CATCH_REGISTER_LISTENER(Tally)

int main(int argc, char** argv) {
  Catch::Session session;
  behave_as_version_2(session.configData());
  return session.run(argc, argv);
}
