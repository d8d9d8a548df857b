#include "client/traces/column_names.hpp"

#include <algorithm>

#include "config/base/text.hpp"

namespace shmlab {
namespace {

using Words = std::initializer_list<std::string_view>;

std::string bare(std::string_view heading) {
  std::string name = lower_case(heading);
  std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '#'; });
  return name;
}

bool is_noun(std::string_view name, Words nouns) {
  const Words endings = {"", "s", "id", "oid", "no", "num", "number", "name"};
  return std::ranges::any_of(nouns, [&](std::string_view noun) {
    return name.starts_with(noun) && std::ranges::count(endings, name.substr(noun.size())) > 0;
  });
}

}  // namespace

bool names_a_page(std::string_view heading) {
  const std::string name = bare(heading);
  return name == "id" ||
         is_noun(name, {"page", "block", "blk", "key", "obj", "object", "lbn", "lba"});
}

bool names_a_container(std::string_view heading) {
  const Words nouns = {"tablespace", "spc",      "database", "db",   "rel",  "relation",
                       "table",      "filenode", "file",     "fork", "disk", "device",
                       "dev",        "volume",   "lun",      "asu",  "inode"};
  const std::string name = bare(heading);
  return is_noun(name, nouns) || (name.starts_with("rel") && is_noun(name.substr(3), nouns));
}

bool names_a_size(std::string_view heading) {
  const std::string name = bare(heading);
  return name.ends_with("size") || name.ends_with("bytes") || name == "len" || name == "length" ||
         name == "sectors";
}

bool names_a_wal_position(std::string_view heading) {
  return is_noun(bare(heading), {"lsn", "startlsn"});
}

}  // namespace shmlab
