// The source that a point names: its tree, at its revision, with its patches. The tree is only
// read.
#pragma once

#include <map>

#include "client/server/kept.hpp"
#include "config/settings/settings.hpp"

namespace shmlab {

// The digest of each file that a build may read, by its path.
using Manifest = std::map<std::string, std::string>;
Manifest manifest_of(const fs::path& folder, const fs::path& scratch);
std::string manifest_text(const Manifest& manifest);
Manifest parse_manifest(std::string_view text);

class Source {
 public:
  Source(const Settings& settings, fs::path scratch);  // Throws UserError.

  const std::string& about() const { return about_; }
  const std::string& digest() const { return digest_; }

  // Makes a patched copy in a new folder, and gives its release, such as "17.2".
  std::string unpack(const fs::path& folder, const fs::path& log) const;

 private:
  struct Patch {
    std::string name;
    std::string text;
  };

  void read_patches(const fs::path& path);
  void find_commit(const std::string& revision);
  void copy_tree(const fs::path& folder, const fs::path& log) const;
  void apply(const Patch& patch, const fs::path& folder, const fs::path& log) const;

  fs::path scratch_;
  fs::path tree_;
  std::string commit_;
  std::vector<Patch> patches_;
  std::string about_;
  std::string digest_;
};

}  // namespace shmlab
