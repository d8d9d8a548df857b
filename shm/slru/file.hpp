// Stands in for an SLRU's files, and keeps the newest of their pages. Any other reads as vacuum
// would leave it: filled with `blank`. Its bytes are the kernel's, so no engine is shown them.
#pragma once

#include "shm/core/layout.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab {

using SlruPage = uint32_t;

class SlruFile {
 public:
  SlruFile(Layout& layout, const std::string& name, size_t page_bytes, std::byte blank)
      : tags_(layout.array<cpu::Atomic<uint32_t>>(name + "FileTags", pages_kept)),
        pages_(layout.records(name + "File", {.bytes = page_bytes}, pages_kept, Paging::sparse)),
        blank_(blank) {}

  void read(SlruPage page, std::byte* to) const {
    if (tag_of(page).load() == page + 1) {
      std::memcpy(to, bytes_of(page), pages_.stride());
      if (tag_of(page).load() == page + 1) return;  // Otherwise a newer page has just displaced it.
    }
    std::fill_n(to, pages_.stride(), blank_);
  }

  // An old page does not displace one that lies between it and `latest`.
  void write(SlruPage page, const std::byte* from, SlruPage latest) const {
    const uint32_t tag = tag_of(page).load();
    if (tag != no_tag && latest - (tag - 1) < latest - page) return;
    if (tag != page + 1) tag_of(page).store(page + 1);
    std::memcpy(bytes_of(page), from, pages_.stride());
  }

  bool differs_at_rest(SlruPage page, const std::byte* from) const {
    return tag_of(page).peek() == page + 1 &&
           std::memcmp(bytes_of(page), from, pages_.stride()) != 0;
  }

 private:
  static constexpr uint32_t pages_kept = 1024;
  static constexpr uint32_t no_tag = 0;  // Any other is a page's number plus 1.

  cpu::Atomic<uint32_t>& tag_of(SlruPage page) const { return tags_[page % pages_kept]; }
  std::byte* bytes_of(SlruPage page) const { return pages_.at(page % pages_kept); }

  Array<cpu::Atomic<uint32_t>> tags_;
  Records pages_;
  std::byte blank_;
};

}  // namespace shmlab
