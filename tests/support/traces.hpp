#pragma once

#include <cstdint>
#include <cstring>
#include <string>

namespace shmlab::test {

// One request in libCacheSim's oracleGeneral format, at time 0 and with no next request.
inline std::string oracle_record(uint64_t object, uint32_t object_bytes = 8192) {
  std::string record = std::string(16, '\0') + std::string(8, '\xFF');
  std::memcpy(&record[4], &object, sizeof object);
  std::memcpy(&record[12], &object_bytes, sizeof object_bytes);
  return record;
}

}  // namespace shmlab::test
