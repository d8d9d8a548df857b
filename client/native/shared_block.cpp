#include "client/native/shared_block.hpp"

#include <fcntl.h>
#include <numa.h>
#include <numaif.h>

#include "client/native/host_files.hpp"

namespace shmlab {
namespace {

constexpr size_t huge_page_bytes = 2 * megabyte;
constexpr int madvise_collapse = 25;  // MADV_COLLAPSE, which glibc 2.36 does not name.

struct Range {
  uintptr_t start;
  uintptr_t end;
};

void* pointer(uintptr_t address) { return reinterpret_cast<void*>(address); }

std::vector<Range> dense_ranges(const Layout& layout) {
  std::vector<Range> ranges;
  bool after_dense = false;
  for (const Region& region : layout.regions()) {
    const bool dense = region.paging == Paging::dense;
    if (dense && !after_dense) ranges.push_back({region.records.start(), 0});
    if (dense) ranges.back().end = region.end();
    after_dense = dense;
  }
  return ranges;
}

void require_memory_for(const Layout& layout) {
  int64_t needed = 0;
  for (const Range& range : dense_ranges(layout)) {
    needed += static_cast<int64_t>(range.end - range.start);
  }
  require_memory(static_cast<uint64_t>(needed), "these settings need");
}

// libnuma's own wrappers only print a message when the call is refused, so this calls mbind.
void bind_memory(uintptr_t address, size_t bytes, const std::string& policy) {
  if (policy == "local") return;
  if (numa_available() < 0) throw RunError("numa is '{}', but this host has no NUMA calls", policy);
  const bool interleave = policy == "interleave";
  const std::unique_ptr<bitmask, void (*)(bitmask*)> nodes(numa_allocate_nodemask(),
                                                           numa_bitmask_free);
  if (interleave) {
    copy_bitmask_to_bitmask(numa_all_nodes_ptr, nodes.get());
  } else {
    const auto node = static_cast<unsigned>(parse_count(policy));
    if (numa_bitmask_isbitset(numa_all_nodes_ptr, node) == 0) {
      throw UserError("numa: this host has no node {}; its last is {}", policy, numa_max_node());
    }
    numa_bitmask_setbit(nodes.get(), node);
  }
  checked(mbind(pointer(address), bytes, interleave ? MPOL_INTERLEAVE : MPOL_BIND, nodes->maskp,
                nodes->size + 1, 0),
          fmt::format("place the segment as numa '{}' asks (mbind)", policy));
}

// Transparent huge pages need no reservation, and leave sparse regions sparse.
bool collapse(Range range) {
  for (uintptr_t page = range.start; page < range.end; page += huge_page_bytes) {
    *static_cast<volatile char*>(pointer(page)) = 0;  // The kernel skips a wholly untouched range.
    if (madvise(pointer(page), huge_page_bytes, madvise_collapse) != 0) return false;
  }
  return true;
}

void use_huge_pages(const Layout& layout, HugePages wish) {
  const auto down = [](uintptr_t address) { return address / huge_page_bytes * huge_page_bytes; };

  for (const Range& range : dense_ranges(layout)) {
    const bool wanted = wish == HugePages::on || (wish == HugePages::if_possible &&
                                                  range.end - range.start >= huge_page_bytes);
    if (!wanted || collapse({down(range.start), round_up(range.end, huge_page_bytes)})) continue;
    if (wish == HugePages::if_possible) return;
    throw RunError("huge-pages is on, but the kernel gives no huge pages ({}); use try or off",
                   std::strerror(errno));
  }
}

size_t size_of(const Descriptor& file) {
  return static_cast<size_t>(checked(lseek(file.get(), 0, SEEK_END), "size the shared memory"));
}

}  // namespace

SharedBlock SharedBlock::create(const char* name, size_t bytes) {
  Descriptor file(
      checked(memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING), "create shared memory"));
  checked(ftruncate(file.get(), static_cast<off_t>(round_up(bytes, huge_page_bytes))),
          fmt::format("create {} MB of shared memory", bytes / megabyte + 1));
  checked(fcntl(file.get(), F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL),
          "seal the shared memory");
  return SharedBlock(std::move(file));
}

SharedBlock::SharedBlock(Descriptor file)
    : file_(std::move(file)),
      bytes_(size_of(file_)),
      mapping_(bytes_ + huge_page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
               -1),
      address_(round_up(mapping_.address(), huge_page_bytes)) {
  const void* const mapped =
      mmap(pointer(address_), bytes_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd(), 0);
  checked(mapped == MAP_FAILED ? -1 : 0, "map the shared memory");
}

void SharedBlock::place(const Layout& layout, const Settings& segment_settings) const {
  require_memory_for(layout);
  bind_memory(address_, bytes_, segment_settings[setting::numa]);
  const HugePages huge_pages = segment_settings[setting::huge_pages];
  if (huge_pages == HugePages::off) madvise(pointer(address_), bytes_, MADV_NOHUGEPAGE);
  use_huge_pages(layout, huge_pages);
  prefault(layout);
}

void prefault(const void* start, size_t bytes) {
  const auto page = static_cast<size_t>(getpagesize());
  const uintptr_t first = reinterpret_cast<uintptr_t>(start) / page * page;
  // Reading maps shared pages writable too, and sixteen at a time.
  madvise(pointer(first), reinterpret_cast<uintptr_t>(start) + bytes - first, MADV_POPULATE_READ);
}

void prefault(const Layout& layout) {
  for (const Range& range : dense_ranges(layout)) {
    prefault(pointer(range.start), range.end - range.start);
  }
}

}  // namespace shmlab
