#include "client/traces/page_key.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace shmlab {
namespace {

PageKey hashed(const void* bytes, size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return {hash.low64, static_cast<uint32_t>(hash.high64) | 1};
}

}  // namespace

PageKey key_of(std::string_view word) { return hashed(word.data(), word.size()); }
PageKey key_of(const BufferTag& tag) { return hashed(&tag, sizeof tag); }

PageKey key_within(PageKey outer, PageKey inner) {
  const std::array<uint64_t, 3> both = {outer.low, inner.low,
                                        uint64_t{outer.high} << 32 | inner.high};
  return hashed(both.data(), sizeof both);
}

std::optional<uint32_t> fork_named(std::string_view name) {
  const auto* const found = std::ranges::find(fork_names, name);
  if (found == fork_names.end()) return std::nullopt;
  return static_cast<uint32_t>(found - fork_names.begin());
}

std::optional<uint64_t> whole_number(std::string_view text) {
  const char* const end = text.data() + text.size();
  uint64_t number = 0;
  auto result = std::from_chars(text.data(), end, number);
  if (result.ptr != end && (text.starts_with("0x") || text.starts_with("0X"))) {
    result = std::from_chars(text.data() + 2, end, number, 16);
  } else if (std::string_view(result.ptr, end) == ".0") {
    result.ptr = end;
  }
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return number;
}

}  // namespace shmlab
