// TOML files as people save them. Every fault is a UserError that starts "FILE:LINE: ".
#pragma once

#include <toml++/toml.h>

#include <string>
#include <vector>

namespace shmlab {

toml::table read_toml_file(const std::string& path);

struct TomlEntry {
  std::string key;  // In lower case, with "-" for "_".
  const toml::node& value;
  std::string origin;  // "FILE:LINE"

  // A string, number or boolean, spelt as a flag's value would be.
  std::string text() const;
  // The same for each element of an array; anything else is a list of one.
  std::vector<std::string> texts() const;
  // An array of tables; one table is a list of one.
  std::vector<const toml::table*> tables() const;

  [[noreturn]] void refuse(std::string_view reason) const;
  [[noreturn]] void refuse_unknown(const std::vector<std::string>& known_keys) const;
};

// In the file's order. Refuses a key that is given twice in different spellings.
std::vector<TomlEntry> entries_of(const toml::table& table);

}  // namespace shmlab
