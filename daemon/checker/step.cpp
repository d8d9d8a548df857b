#include "daemon/checker/step.hpp"

#include <fmt/format.h>
#include <xxhash.h>

namespace shmlab::checker {
namespace {

// The compiler spells every file of the project with the same prefix as this one.
std::string_view relative_path(Site site) {
  constexpr std::string_view self = __FILE__;
  constexpr std::string_view root = self.substr(0, self.rfind("daemon/checker/"));
  const std::string_view path = site.file_name();
  return path.starts_with(root) ? path.substr(root.size()) : path;
}

}  // namespace

std::string_view name_of(Operation operation) {
  constexpr std::array names = {
      "load",       "store",      "exchange",   "add",       "or",    "and",         "cas",
      "failed cas", "read",       "write",      "racy read", "fence", "light fence", "heavy fence",
      "sleep on",   "stay awake", "wake early", "wake",      "spin",  "nap"};
  static_assert(names.size() == static_cast<size_t>(Operation::nap) + 1);
  return names.at(static_cast<size_t>(operation));
}

std::string_view name_of(Order order) {
  constexpr std::array names = {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
  return names.at(static_cast<size_t>(order));
}

std::string source_line(Site site) {
  return site.line() == 0 ? "" : fmt::format("{}:{}", relative_path(site), site.line());
}

uint32_t Barrier::id() const {
  const std::string_view path = relative_path(site);
  const uint64_t rest = uint64_t{site.line()} << 32 | site.column() << 16 |
                        static_cast<uint32_t>(operation) << 8 | static_cast<uint32_t>(order);
  return static_cast<uint32_t>(XXH3_64bits_withSeed(path.data(), path.size(), rest));
}

}  // namespace shmlab::checker
