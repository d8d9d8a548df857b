#include "client/server/source.hpp"

#include <algorithm>

#include "client/workloads/server/spec.hpp"
#include "config/base/text.hpp"
#include "config/files/input_file.hpp"

namespace shmlab {
namespace {

constexpr int oldest_release = 13;
constexpr size_t patch_bytes_max = 64 * megabyte;

struct Said {
  int status;
  std::string text;
};

Said ask_git(std::vector<std::string> words, const fs::path& folder, const fs::path& scratch) {
  const fs::path log = scratch / "git.log";
  fs::remove(log);
  words.insert(words.begin(), "git");
  Invocation git = {words, folder, log};
  // The user's own configuration says which repositories are to be trusted.
  if (const char* home = getenv("HOME")) git.environment = {fmt::format("HOME={}", home)};
  const int status = run_to_end(git);
  return {status, std::string(trim(contents_of(log)))};
}

// Without what a build in that folder has made, or a tarball has brought ready made: a patch may
// outdate it. The tree's .gitignore files say which, whether or not it is a git tree.
std::vector<std::string> files_in(const fs::path& folder, const fs::path& scratch) {
  const fs::path empty = scratch / "empty.git";
  if (!fs::exists(empty)) ask_git({"init", "--bare", empty}, scratch, scratch);
  const Said list =
      ask_git({"--git-dir", empty, "--work-tree", ".", "ls-files", "-z", "--others",
               "--exclude-per-directory=.gitignore", "config", "contrib", "doc", "src", ":(glob)*"},
              folder, scratch);
  if (list.status != 0) throw RunError("cannot list {}: {}", folder.string(), list.text);
  std::vector<std::string> files = split_outside(list.text, '\0');
  std::erase_if(files,
                [&](const std::string& file) { return !fs::is_regular_file(folder / file); });
  return files;
}

bool is_built_from(const std::string& file) {
  const auto has = [&](const char* start) { return file.starts_with(start); };
  // psql's help is made from the reference pages.
  return std::ranges::any_of(std::array{"src/", "contrib/", "config/", "doc/src/sgml/ref/"}, has) ||
         file.starts_with("configure") || file == "GNUmakefile.in";
}

std::string release_of(const fs::path& folder, const fs::path& tree) {
  const std::string configure = contents_of(folder / "configure");
  const std::string key = "\nPACKAGE_STRING='PostgreSQL ";
  const size_t found = configure.find(key);
  if (found == configure.npos) {
    throw UserError("tree: {} is not PostgreSQL's source, with its configure at the top",
                    tree.string());
  }
  const size_t start = found + key.size();
  std::string release = configure.substr(start, configure.find('\'', start) - start);
  if (std::atoi(release.c_str()) >= oldest_release) return release;
  throw UserError("tree: {} is release {}, and the oldest that runs is {}", tree.string(), release,
                  oldest_release);
}

}  // namespace

Manifest manifest_of(const fs::path& folder, const fs::path& scratch) {
  Manifest manifest;
  for (const std::string& file : files_in(folder, scratch)) {
    if (is_built_from(file)) manifest[file] = digest_of(contents_of(folder / file));
  }
  return manifest;
}

std::string manifest_text(const Manifest& manifest) {
  std::string text;
  for (const auto& [file, digest] : manifest) text += fmt::format("{} {}\n", digest, file);
  return text;
}

Manifest parse_manifest(std::string_view text) {
  Manifest manifest;
  for (const std::string& line : lines_of(text)) {
    manifest[line.substr(line.find(' ') + 1)] = line.substr(0, line.find(' '));
  }
  return manifest;
}

Source::Source(const Settings& settings, fs::path scratch)
    : scratch_(std::move(scratch)),
      tree_(fs::absolute(settings[setting::tree])),
      about_(settings[setting::tree]) {
  if (access(tree_.c_str(), R_OK) != 0) {
    throw UserError("tree: cannot read {}: {}", about_, std::strerror(errno));
  }
  std::string identity;
  if (const std::optional<std::string> revision = unless_none(settings, setting::revision)) {
    find_commit(*revision);
    identity = commit_;
    about_ += " at " + *revision;
  } else if (fs::is_directory(tree_)) {
    release_of(tree_, about_);
    identity = manifest_text(manifest_of(tree_, scratch_));
  } else if (fs::is_regular_file(tree_) && fs::file_size(tree_) <= gigabyte) {
    identity = digest_of(contents_of(tree_));
  } else {
    throw UserError("tree: {} is neither a folder nor a tarball of at most 1GB", about_);
  }
  if (const std::optional<std::string> patch = unless_none(settings, setting::patch)) {
    read_patches(*patch);
    about_ += " with " + *patch;
  }
  for (const Patch& patch : patches_) identity += digest_of(patch.text);
  digest_ = digest_of(identity);
}

void Source::find_commit(const std::string& revision) {
  if (!fs::exists(tree_ / ".git")) throw UserError("revision: {} is not a git tree", about_);
  const Said found = ask_git({"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"},
                             tree_, scratch_);
  if (found.status != 0) {
    throw UserError("revision: git finds no commit '{}' in {} ({})", revision, about_,
                    printable(found.text));
  }
  commit_ = lines_of(found.text).back();
}

// A folder's `series` file gives the order, as for quilt. Otherwise their names do.
void Source::read_patches(const fs::path& path) {
  std::vector<fs::path> files;
  if (!fs::is_directory(path)) {
    files.push_back(path);
  } else if (fs::exists(path / "series")) {
    for (const std::string& line : lines_of(read_text_file(path / "series", megabyte))) {
      if (line.front() != '#') files.push_back(path / line.substr(0, line.find_first_of(" \t")));
    }
  } else {
    for (const fs::path& file : fs::directory_iterator(path)) {
      const std::string name = lower_case(file.filename().string());
      const std::string kind =
          fs::path(name.ends_with(".gz") ? fs::path(name).stem() : fs::path(name)).extension();
      const bool is_letter = name.ends_with("cover-letter.patch");
      if ((kind == ".patch" || kind == ".diff") && !is_letter) files.push_back(file);
    }
    std::ranges::sort(files, [](const fs::path& a, const fs::path& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
  }
  if (files.empty()) throw UserError("patch: {} holds no .patch or .diff file", path.string());
  for (const fs::path& file : files)
    patches_.push_back({file, read_text_file(file, patch_bytes_max)});
}

void Source::copy_tree(const fs::path& folder, const fs::path& log) const {
  if (commit_.empty() && fs::is_directory(tree_)) {
    for (const std::string& file : files_in(tree_, scratch_)) {
      fs::create_directories((folder / file).parent_path());
      fs::copy_file(tree_ / file, folder / file);
      fs::permissions(folder / file, fs::perms::owner_write, fs::perm_options::add);
    }
    return;
  }
  const fs::path archive = commit_.empty() ? tree_ : scratch_ / "revision.tar";
  if (!commit_.empty()) {
    const Said made = ask_git({"archive", "--output", archive, commit_}, tree_, scratch_);
    if (made.status != 0) throw RunError("cannot export {}: {}", about_, printable(made.text));
  }
  if (run_to_end({{"tar", "--extract", "--no-same-owner", "--file", archive}, folder, log}) != 0) {
    throw UserError("tree: tar cannot unpack {}: {}", tree_.string(),
                    printable(lines_of("\n?\n" + contents_of(log)).at(1)));
  }
  // A release's tarball has everything in one folder.
  const std::vector<fs::path> top(fs::directory_iterator(folder), {});
  if (top.size() != 1 || !fs::is_directory(top.front())) return;
  const fs::path aside = folder.string() + ".top";
  fs::rename(top.front(), aside);
  fs::rename(aside, folder);
}

void Source::apply(const Patch& patch, const fs::path& folder, const fs::path& log) const {
  const fs::path file = scratch_ / "patch";
  write_file(file, patch.text);
  // git's paths begin with a/ and b/, and those of `git diff --no-prefix` do not.
  const bool is_bare = std::ranges::any_of(
      std::array{"\n+++ src/", "\n+++ contrib/"},
      [&](const char* line) { return patch.text.find(line) != patch.text.npos; });
  write_file(log, "");
  // With fuzz, a stale hunk could land in another function.
  if (run_to_end({{"patch", is_bare ? "-p0" : "-p1", "--batch", "--forward", "--fuzz=0",
                   "--no-backup-if-mismatch", "--input", file},
                  folder,
                  log}) == 0) {
    return;
  }
  std::string cause;
  for (const std::string& line : lines_of(contents_of(log))) {
    const bool names_file = line.starts_with("patching file ");
    cause = names_file ? line.substr(line.rfind(' ') + 1) + ": " : cause + line;
    if (names_file) continue;
    if (line.find("succeeded") == line.npos) break;
    cause.resize(cause.size() - line.size());
  }
  throw UserError("patch: {} does not apply to {}: {}; the log is {}", patch.name, tree_.string(),
                  printable(cause), log.string());
}

std::string Source::unpack(const fs::path& folder, const fs::path& log) const {
  fs::create_directory(folder);
  write_file(log, "");
  copy_tree(folder, log);
  std::string release = release_of(folder, tree_);
  for (const Patch& patch : patches_) apply(patch, folder, log);
  return release;
}

}  // namespace shmlab
