// Other people's programs, run so that nothing of them outlives us. Each is the child of a keeper,
// which adopts all that it starts. When the program ends, or our process does, even by SIGKILL, the
// keeper kills the rest and removes their System V segments.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "client/server/files.hpp"

namespace shmlab {

struct Invocation {
  std::vector<std::string> words;  // The first is looked for on PATH.
  fs::path folder;
  fs::path log;                               // Both of its outputs are added to this file.
  std::vector<std::string> environment = {};  // All that it gets, besides PATH.
  bool unprivileged = false;                  // If we are root, it is nobody.
  bool repeatable = false;                    // Its addresses are the same in each run.
  std::vector<int> inherited_fds = {};
  fs::path input = "/dev/null";
};

class Kept {
 public:
  explicit Kept(const Invocation& invocation);
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;
  ~Kept();  // Returns once all of it has gone.

  pid_t pid() const { return pid_; }
  // Its exit status, or 128 plus the signal, once it has ended. Waits at most this long.
  std::optional<int> status(int wait_ms = 0);

 private:
  pid_t keeper_;
  pid_t pid_ = 0;
  Descriptor keeper_alive_;  // A pipe that closes as the keeper ends.
  std::optional<int> status_;
};

// Gives the exit status. `tick` is called once a second meanwhile.
int run_to_end(const Invocation& invocation, const std::function<void()>& tick = {});

// Lets an unprivileged program own this file, or this folder with all that is in it.
void give_to_unprivileged(const fs::path& folder);
bool is_on_path(std::string_view program);

// A folder for temporary files. A janitor removes it once this process and its keepers have gone,
// however they go, and so have any others that hold_scratch().
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  Descriptor hold_;
  pid_t janitor_;
};

Descriptor hold_scratch(const fs::path& path);

}  // namespace shmlab
