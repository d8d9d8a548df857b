// PostgreSQL's source as an input, and a place for commands that build and run it.
#pragma once

#include "tests/support/program.hpp"

namespace shmlab::test {

// A folder of that release's source, which is fetched into the build folder at first.
std::string postgres_tree(int release);

// Runs commands in a folder of its own, which is their TMPDIR too. Builds are kept in the build
// folder, unless a command sets XDG_CACHE_HOME.
class ServerLab {
 public:
  ServerLab();

  const TempFolder& folder() const { return folder_; }
  std::string line(const std::string& command) const;  // For Started.
  Outcome shell(const std::string& command) const;
  Json result_of(const std::string& arguments, int status = 0) const;

  // Writes NAME, a patch that does this sed script to one of the tree's files.
  void write_patch(const std::string& name, const std::string& tree, const std::string& file,
                   const std::string& edit) const;
  // Writes indexes.sql and lookup.sql, and gives the flags that run them. Planning that lookup
  // locks every index.
  std::string write_index_test(int indexes) const;

  // Processes, files and System V segments of its commands.
  std::vector<std::string> leftovers() const;

 private:
  TempFolder folder_;
  std::string segments_before_;
};

}  // namespace shmlab::test
