// The command line of both programs. Every flag is a setting of the table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/settings/resolve.hpp"

namespace shmlab {

struct Arguments {
  std::vector<std::string> words;  // What is not a flag.
  std::vector<Given> flags;        // In order.
  std::string line;                // All of it, quoted for a shell.
  bool help = false;
  bool version = false;

  bool has(const Setting& setting) const;
  std::string text(const Setting& setting) const;  // Checked and canonical; empty if not given.
  std::vector<std::string> texts(const Setting& setting) const;  // Of one that is repeatable.
};

// Throws UserError for an unknown flag or a missing value. A bare on/off flag means on.
Arguments parse_arguments(int argc, char* const* typed_words);

std::string shell_quoted(const std::string& word);

// The values of "a,b,c". The name of an existing file is one value, even if it holds a comma.
std::vector<std::string> split_list(const Setting& setting, std::string_view text);

}  // namespace shmlab
