// The trace and preload readers. The first byte picks the options, and the rest is the file.
#include <array>

#include "client/traces/load.hpp"
#include "config/files/page_input.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace shmlab::fuzz {

void test_one(std::string_view input) {
  if (input.empty()) return;
  constexpr std::array formats = {"auto",    "text",           "words",   "csv",      "lis",
                                  "waldump", "oracle-general", "preload", "bpftrace", "perf"};
  constexpr std::array columns = {"", "1", "2", "page", "1+2"};
  const auto options = static_cast<uint8_t>(input.front());
  const MemoryFile file(input.substr(1));
  PageSources sources = {.column = columns[options / formats.size() % columns.size()],
                         .size_column = options >= 200 ? "3" : "",
                         .format = formats[options % formats.size()],
                         .limits = {.requests = 20'000, .pages = 10'000}};
  (sources.format == "preload" ? sources.preload : sources.trace) = file.path();

  const Mapping block = Mapping::read_only(load_page_input(sources).file.get());
  const PageInput pages = PageInput::view(block.bytes());
  require(!pages.requests.empty() || !pages.preload.empty());
  uint64_t seen = 0;
  for (const uint32_t page : pages.requests) {
    require(page <= seen);
    seen += page == seen ? 1 : 0;
  }
  require(seen == pages.trace_page_count);
  for (const auto& page : pages.preload) require(page.page == seen++ && page.usage_count <= 5);
  require(seen == pages.page_count);
}

}  // namespace shmlab::fuzz
