#include "tests/fuzz/fuzz.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    shmlab::fuzz::test_one({data, size});
  } catch (const shmlab::UserError& error) {
    shmlab::fuzz::require(*error.what() != '\0');
  }
  return 0;
}
