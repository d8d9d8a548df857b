#include "client/native/shared_block.hpp"

#include <fcntl.h>
#include <numa.h>
#include <numaif.h>

#include <sstream>

#include "client/native/host_files.hpp"

namespace shmlab {
namespace {

constexpr size_t huge_page_bytes = 2 * megabyte;
constexpr size_t small_page_bytes = 4 * kilobyte;
constexpr std::string_view interleave_policy = "interleave";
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
  const bool interleave = policy == interleave_policy;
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
bool collapse(Range range, size_t interleaved_nodes) {
  for (uintptr_t page = range.start; page < range.end; page += huge_page_bytes) {
    // The kernel skips a wholly untouched range, and puts the huge page beside the one that we
    // touch.
    const size_t seed_page = page_to_touch(page / huge_page_bytes, interleaved_nodes);
    *static_cast<volatile char*>(pointer(page + seed_page * small_page_bytes)) = 0;
    if (madvise(pointer(page), huge_page_bytes, madvise_collapse) != 0) return false;
  }
  return true;
}

void use_huge_pages(const Layout& layout, HugePages wish, size_t interleaved_nodes) {
  const auto down = [](uintptr_t address) { return address / huge_page_bytes * huge_page_bytes; };

  for (const Range& range : dense_ranges(layout)) {
    const bool wanted = wish == HugePages::on || (wish == HugePages::if_possible &&
                                                  range.end - range.start >= huge_page_bytes);
    if (!wanted ||
        collapse({down(range.start), round_up(range.end, huge_page_bytes)}, interleaved_nodes))
      continue;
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
  const bool interleaves = segment_settings[setting::numa] == interleave_policy;
  use_huge_pages(layout, huge_pages, interleaves ? numa_bitmask_weight(numa_all_nodes_ptr) : 1);
  prefault(layout);
}

size_t page_to_touch(size_t huge_page, size_t interleaved_nodes) {
  const size_t first_node = huge_page * (huge_page_bytes / small_page_bytes) % interleaved_nodes;
  return (huge_page + interleaved_nodes - first_node) % interleaved_nodes;
}

Placement SharedBlock::placement() const {
  const std::string totals = read_kernel_file("/proc/self/smaps_rollup");
  Placement placement = {static_cast<uint64_t>(number_after(totals, "Pss_Shmem:") * kilobyte),
                         static_cast<uint64_t>(number_after(totals, "ShmemPmdMapped:") * kilobyte)};
  // On one node there is no need to walk the page tables again.
  if (numa_available() < 0 || numa_max_node() == 0) {
    placement.bytes_by_node["0"] = static_cast<double>(placement.bytes);
  } else {
    placement.bytes_by_node = bytes_by_node(read_kernel_file("/proc/self/numa_maps"), address_);
  }
  return placement;
}

Figures bytes_by_node(const std::string& numa_maps, uintptr_t address) {
  Figures bytes;
  std::istringstream lines(numa_maps);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(fmt::format("{:x} ", address))) continue;
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      const size_t equals = word.find('=');
      if (word.front() == 'N' && equals != word.npos)
        bytes[word.substr(1, equals - 1)] = std::stod(word.substr(equals + 1)) * getpagesize();
    }
  }
  return bytes;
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
