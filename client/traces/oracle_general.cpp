// libCacheSim's oracleGeneral: packed little-endian records, with no header to know them by.
#include <bit>
#include <limits>

#include "client/traces/formats.hpp"

namespace shmlab {
namespace {

struct [[gnu::packed]] Record {
  uint32_t seconds;
  uint64_t object;
  uint32_t object_bytes;
  int64_t next_request;  // Its position; negative or the largest value for none.
};
static_assert(sizeof(Record) == 24 && std::endian::native == std::endian::little);

Record record_at(std::string_view bytes, size_t offset) {
  Record record;
  std::memcpy(&record, bytes.data() + offset, sizeof record);
  return record;
}

// Text fails this at once, and records of another size soon after. So does a stretch of zeros.
bool is_plausible(const Record& record) {
  constexpr int64_t position_max = int64_t{1} << 40;
  if (record.object_bytes == 0 && record.next_request == 0) return false;
  return static_cast<int>(record.next_request >= -2 && record.next_request < position_max) |
         static_cast<int>(record.next_request == std::numeric_limits<int64_t>::max());
}

}  // namespace

bool looks_like_oracle_general(InputFile& file) {
  const std::string_view start = file.peek(sizeof(Record));
  return start.size() >= sizeof(Record) && is_plausible(record_at(start, 0));
}

void read_oracle_general(InputFile& file, BlockWriter& block, Notes& notes) {
  block.expect(file.size_if_known() / sizeof(Record), 0);
  uint64_t records = 0;
  uint64_t empty_objects = 0;
  const auto fault = [&](std::string_view message) {
    return UserError("{}, record {} at byte {}: {}", file.name(), records + 1,
                     records * sizeof(Record), message);
  };
  for (std::string_view bytes; !(bytes = file.peek(sizeof(Record))).empty();) {
    if (bytes.size() < sizeof(Record)) {
      throw fault(fmt::format("the file is cut short: an oracleGeneral record has {} bytes, not {}",
                              sizeof(Record), bytes.size()));
    }
    size_t offset = 0;
    for (; offset + sizeof(Record) <= bytes.size(); offset += sizeof(Record), ++records) {
      const Record record = record_at(bytes, offset);
      if (!is_plausible(record)) {
        throw fault("this is not a 24-byte oracleGeneral record: its last field is no position");
      }
      if (record.object_bytes == 0) {
        ++empty_objects;
      } else {
        block.add({record.object});
      }
    }
    file.skip(offset);
  }
  if (empty_objects == records) {
    throw UserError("{}: every oracleGeneral record has size 0, so none is a request", file.name());
  }
  if (empty_objects > 0) {
    notes.push_back(fmt::format("{}: records of size 0 are left out, as libCacheSim does: {} of {}",
                                file.name(), empty_objects, records));
  }
}

}  // namespace shmlab
