// A parser may refuse its input with a UserError. Anything else that it throws is a finding.
#pragma once

#include <cstdlib>
#include <string>

#include "config/base/descriptor.hpp"

namespace shmlab::fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents) : file_(memfd_create("fuzz", MFD_CLOEXEC)) {
    require(write(file_.get(), contents.data(), contents.size()) == std::ssize(contents));
  }

  std::string path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

 private:
  Descriptor file_;
};

void test_one(std::string_view input);

}  // namespace shmlab::fuzz
