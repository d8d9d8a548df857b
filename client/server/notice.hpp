// Says on standard error what takes the time: one line, which on a terminal also shows how far the
// work has got.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace shmlab {

class Notice {
 public:
  explicit Notice(const std::string& doing);
  Notice(const Notice&) = delete;
  Notice& operator=(const Notice&) = delete;
  ~Notice();

  void update(std::optional<double> share_done = {}) const;

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace shmlab
