// Runs the real programs, as a user's shell would.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "config/base/descriptor.hpp"
#include "config/wire/json.hpp"

namespace shmlab::test {

struct Outcome {
  int status;  // The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
  double seconds;
  int64_t peak_bytes;  // The largest resident size of the process or any child that it waited for.

  Json json() const;  // Of standard output.
};

// A /bin/sh command line, with this build's programs first on PATH. It runs in a process group of
// its own, which is killed when this object goes. Start it with "exec" if its pid matters.
class Started {
 public:
  explicit Started(const std::string& command);
  Started(const Started&) = delete;
  Started& operator=(const Started&) = delete;
  ~Started();

  pid_t pid() const { return pid_; }
  std::string out() const;  // So far.
  std::string err() const;
  // The limit only turns a hang into a failure, so it is generous.
  Outcome wait(double limit_seconds = 180);

 private:
  std::string command_;
  Descriptor out_;
  Descriptor err_;
  double started_at_;
  pid_t pid_;
  bool reaped_ = false;
};

Outcome shell(const std::string& command);
// Runs `shmlab ARGUMENTS --format json`, requires this exit status, and parses the output.
Json result_of(const std::string& arguments, int status = 0);
// The same, for the only point.
Json point_of(const std::string& arguments, int status = 0);

// Polls until the condition holds. Gives false after the limit.
bool eventually(const std::function<bool()>& condition, double limit_seconds = 60);

class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  std::string path(const std::string& name = "") const { return path_ + "/" + name; }
  std::string write(const std::string& name, const std::string& contents) const;  // Gives its path.

 private:
  std::string path_;
};

std::string read_file(const std::string& path);
std::string source_path(const std::string& relative);  // Within the project.

}  // namespace shmlab::test
