// Where what a command has to say goes. A write that falls short is a RunError.
#pragma once

#include <string>
#include <string_view>

namespace shmlab {

void print(std::string_view text);  // To standard output.
bool wants_colour();

// Whether both names lead to one file, which need not exist yet.
bool is_same_file(const std::string& path, const std::string& other);

// Replaces its file in one step, so that a reader sees all of the old or all of the new.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);  // Throws UserError unless it could be written.

  void save(std::string_view text) const;

 private:
  std::string path_;
  std::string target_;  // With symbolic links followed.
};

}  // namespace shmlab
