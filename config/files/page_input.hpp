// A trace and a preload list, parsed once and shared by all processes as one read-only block:
// a Header, then the requests, then the preloaded pages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace shmlab {

// Pages are numbered from 0, densely; the two lists share the numbering.
struct PageInput {
  struct Header {
    uint64_t request_count;
    uint64_t preload_count;
    uint64_t page_count;        // Distinct pages in both lists together.
    uint64_t trace_page_count;  // Distinct pages among the requests.
  };
  struct Preloaded {
    uint32_t page;
    uint16_t usage_count;
    uint16_t dirty;
  };

  std::span<const uint32_t> requests;
  std::span<const Preloaded> preload;
  uint64_t page_count = 0;
  uint64_t trace_page_count = 0;

  static PageInput view(std::span<const std::byte> block) {
    if (block.empty()) return {};
    const auto* header = reinterpret_cast<const Header*>(block.data());
    const auto* requests = reinterpret_cast<const uint32_t*>(header + 1);
    const auto* preload = reinterpret_cast<const Preloaded*>(requests + header->request_count);
    return {{requests, header->request_count},
            {preload, header->preload_count},
            header->page_count,
            header->trace_page_count};
  }
};

}  // namespace shmlab
