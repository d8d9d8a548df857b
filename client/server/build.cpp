#include "client/server/build.hpp"

#include <wordexp.h>

#include <set>

#include "client/native/host_files.hpp"
#include "client/server/notice.hpp"
#include "client/workloads/server/spec.hpp"
#include "config/base/paths.hpp"

namespace shmlab {
namespace {

constexpr const char* prefix = "/postgres";  // With this word in it, no further folders are added.

// All that a server, pgbench and psql need, in order.
constexpr std::array folders = {"src/backend",          "src/backend/snowball", "src/timezone",
                                "src/interfaces/libpq", "src/bin/initdb",       "src/bin/pgbench",
                                "src/bin/psql",         "src/pl/plpgsql"};

std::vector<std::string> configure_flags(const Settings& settings) {
  const std::optional<std::string> text = unless_none(settings, setting::configure);
  if (!text) return {};
  wordexp_t words = {};
  if (wordexp(text->c_str(), &words, WRDE_NOCMD) != 0) {
    throw UserError("configure: a shell would not take '{}' as plain words", *text);
  }
  std::vector<std::string> flags(words.we_wordv, words.we_wordv + words.we_wordc);
  wordfree(&words);
  for (const std::string& flag : flags) {
    if (settings.engine() == Engine::model && flag.starts_with("CC=")) {
      throw UserError("configure: the model needs its own use of gcc, so CC cannot be set");
    }
  }
  return flags;
}

// Such as "pg_trgm", as a whole word.
std::set<std::string> words_in(const std::string& text) {
  std::string spaced = lower_case(text);
  std::ranges::replace_if(
      spaced, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, '\n');
  const std::vector<std::string> words = lines_of(spaced);
  return {words.begin(), words.end()};
}

// What it would cost to make one into the other: a header is in many files.
size_t distance_between(const Manifest& one, const Manifest& other) {
  std::vector<std::pair<std::string, std::string>> different;
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(different));
  size_t total = 0;
  for (const auto& [file, digest] : different) total += file.ends_with(".h") ? 100 : 1;
  return total;
}

std::string first_error_in(const fs::path& log) {
  const std::vector<std::string> lines = lines_of(contents_of(log));
  for (const char* sign : {"error: ", "undefined reference", "ERROR", "***"}) {
    for (const std::string& line : lines) {
      if (line.find(sign) != line.npos) return printable(line);
    }
  }
  return lines.empty() ? "it said nothing" : printable(lines.back());
}

class Builder {
 public:
  Builder(const Settings& settings, const Source& source, Cache& cache, fs::path scratch)
      : source_(source),
        cache_(cache),
        scratch_(std::move(scratch)),
        for_model_(settings.engine() == Engine::model),
        flags_(configure_flags(settings)),
        log_(cache.root() / "build.log") {
    const fs::path version = scratch_ / "gcc.log";
    fs::remove(version);
    run_to_end({{"gcc", "--version"}, scratch_, version});
    recipe_ = cache.root().string() + contents_of(version) + join(flags_, "\n");
    if (!for_model_) return;
    for (const char* file : {"guest.specs", "as", "hooks.awk"})
      recipe_ += contents_of(guest_ / file);
  }

  fs::path find_or_build(const std::string& mentions) {
    const std::string stem =
        "build-" + digest_of(source_.digest() + recipe_ + contents_of(module_) + SHMLAB_VERSION);
    const std::set<std::string> words = words_in(mentions + " pg_prewarm");
    if (const std::optional<fs::path> found = find(stem, words)) return *found;
    Cache::Workshop workshop(cache_);
    if (const std::optional<fs::path> found = find(stem, words)) return *found;
    work_ = workshop.path();
    const fs::path copy = scratch_ / "source";
    fs::remove_all(copy);
    const std::string release = source_.unpack(copy, log_);
    const std::string about =
        fmt::format("{} build of {}, from {}{}{}", for_model_ ? "modelled" : "plain", release,
                    source_.about(), flags_.empty() ? "" : ", configured with ", join(flags_, " "));
    const Notice notice("making a " + about);
    write_file(log_, "");
    set_up(copy, notice);
    fs::remove_all(copy);
    try {
      const std::vector<std::string> modules = make(words, notice);
      return workshop.publish(stem + "-" + digest_of(join(modules)), about);
    } catch (const UserError&) {
      // What did compile spares the next attempt its time.
      fs::remove_all(work_ / "install");
      workshop.publish("unfinished-" + stem, "unfinished " + about);
      throw;
    }
  }

 private:
  // Of those that have all the named modules of contrib, the one with the fewest others. So the
  // same command finds the same build, and with it the same cluster.
  std::optional<fs::path> find(const std::string& stem, const std::set<std::string>& words) {
    std::pair<size_t, std::string> best;
    for (const Cache::Entry& entry : cache_.entries()) {
      const std::string name = entry.path.filename();
      if (!name.starts_with(stem)) continue;
      const std::vector<std::string> unbuilt = lines_of(contents_of(entry.path / "unbuilt"));
      const auto is_named = [&](const std::string& module) { return words.contains(module); };
      if (std::ranges::none_of(unbuilt, is_named)) best = std::max(best, {unbuilt.size(), name});
    }
    return best.second.empty() ? std::nullopt : cache_.find(best.second);
  }

  // Copies the nearest build whose configuration still holds, and gives what that was made from.
  std::optional<Manifest> start_from_nearest(const Manifest& wanted, const std::string& family) {
    std::optional<Manifest> nearest;
    fs::path found;
    for (const Cache::Entry& entry : cache_.entries()) {
      if (contents_of(entry.path / "family") != family) continue;
      Manifest manifest = parse_manifest(contents_of(entry.path / "manifest"));
      if (nearest && distance_between(manifest, wanted) >= distance_between(*nearest, wanted))
        continue;
      nearest = std::move(manifest);
      found = entry.path;
    }
    if (nearest) mirror(found / "tree", work_ / "tree");
    return nearest;
  }

  void set_up(const fs::path& copy, const Notice& notice) {
    const Manifest wanted = manifest_of(copy, scratch_);
    // make does not know that its own flags have changed.
    std::string family = recipe_;
    for (const auto& [file, digest] : wanted) {
      const auto has = [&](const char* start) { return file.starts_with(start); };
      const std::array deciding = {"config", "GNUmakefile", "src/Makefile", "src/template/"};
      if (std::ranges::any_of(deciding, has)) family += digest;
    }
    family = digest_of(family);
    const std::optional<Manifest> before = start_from_nearest(wanted, family);
    update_tree(copy, wanted, before.value_or(Manifest{}));
    write_file(work_ / "manifest", manifest_text(wanted));
    write_file(work_ / "family", family);
    fs::create_directory(work_ / "temporary");
    fs::create_directory(work_ / "toolchain");
    for (const char* file : {"guest.specs", "as", "hooks.awk", runtime_library}) {
      if (for_model_) fs::copy_file(guest_ / file, work_ / "toolchain" / file);
    }
    if (!before) configure(notice);
  }

  void update_tree(const fs::path& copy, const Manifest& wanted, const Manifest& before) const {
    const fs::path tree = work_ / "tree";
    for (const auto& [file, digest] : before) {
      if (!wanted.contains(file)) fs::remove(tree / file);
    }
    for (const auto& [file, digest] : wanted) {
      if (before.contains(file) && before.at(file) == digest) continue;
      const fs::path folder = (tree / file).parent_path();
      fs::create_directories(folder);
      fs::copy_file(copy / file, tree / file, fs::copy_options::overwrite_existing);
      if (fs::path(file).filename() != "Makefile") continue;
      // It may give its objects other flags now.
      for (const fs::path& made : fs::directory_iterator(folder)) {
        if (made.extension() == ".o") fs::remove(made);
      }
    }
  }

  int run(std::vector<std::string> words, const std::function<void()>& tick = {}) const {
    return run_to_end({std::move(words),
                       work_ / "tree",
                       log_,
                       {"LC_ALL=C", "TMPDIR=" + (work_ / "temporary").string(),
                        "LD_LIBRARY_PATH=" + (work_ / "toolchain").string()}},
                      tick);
  }

  void require(int status, std::string_view step) const {
    if (status == 0) return;
    throw UserError("{} failed for {}: {}; the log is {}", step, source_.about(),
                    first_error_in(log_), log_.string());
  }

  void configure(const Notice& notice) const {
    const std::string tools = work_ / "toolchain";
    if (tools.find_first_of(" \t\n'\"$#:;&()") != tools.npos) {
      throw UserError(
          "PostgreSQL cannot be built under a path like {}; set XDG_CACHE_HOME to a "
          "plainer one",
          cache_.root().string());
    }
    std::vector<std::string> words = {
        "sh",
        "./configure",
        "--without-readline",
        "--without-zlib",
        "--without-icu",
        for_model_ ? fmt::format("CC=gcc -specs={0}/guest.specs -B{0}/ -L{0}", tools) : "CC=gcc"};
    words.insert(words.end(), flags_.begin(), flags_.end());
    words.insert(words.end(),
                 {"--enable-depend", "--disable-rpath", fmt::format("--prefix={}", prefix)});
    require(run(words, [&] { notice.update(); }), "configure");
    // configure only warns of a misspelt flag, and the comparison would then be of nothing.
    for (const std::string& flag : flags_) {
      for (const std::string& line : lines_of(contents_of(log_))) {
        if (line.find("unrecognized options") != line.npos &&
            line.find(flag.substr(0, flag.find('='))) != line.npos) {
          throw UserError("configure: {} has no flag {}", source_.about(), flag);
        }
      }
    }
  }

  // Of the backend's files, which take most of the time.
  double share_compiled() const {
    std::array<double, 2> counts = {1, 0};
    std::error_code ignored;
    for (fs::recursive_directory_iterator file(work_ / "tree/src/backend", ignored), end;
         file != end; file.increment(ignored)) {
      counts[0] += file->path().extension() == ".c" ? 1 : 0;
      counts[1] += file->path().extension() == ".o" ? 1 : 0;
    }
    return counts[1] / counts[0];
  }

  // Gives the modules of contrib that it has made.
  std::vector<std::string> make(const std::set<std::string>& words, const Notice& notice) const {
    std::vector<std::string> modules;
    std::vector<std::string> unbuilt;
    for (const fs::path& folder : fs::directory_iterator(work_ / "tree/contrib")) {
      if (!fs::exists(folder / "Makefile")) continue;
      const std::string name = folder.filename();
      words.contains(name) ? modules.push_back("contrib/" + name) : unbuilt.push_back(name);
    }
    std::ranges::sort(modules);
    write_file(work_ / "unbuilt", join(unbuilt, "\n"));
    std::vector<std::string> all(folders.begin(), folders.end());
    all.insert(all.end(), modules.begin(), modules.end());
    const fs::path staged = work_ / "temporary/staged";
    // From 17 on, the catalogs' first contents are installed from there.
    if (fs::exists(work_ / "tree/src/include/catalog/Makefile"))
      all.emplace_back("src/include/catalog");
    const std::string jobs = fmt::format("-j{}", allowed_cpus().size());
    require(run({"make", jobs, "--silent", "-C", "src/backend", "generated-headers"}), "make");
    for (const std::string& folder : all) {
      require(run({"make", jobs, "--silent", "-C", folder, "install", "DESTDIR=" + staged.string()},
                  [&] { notice.update(share_compiled()); }),
              "make");
    }
    const fs::path install = work_ / "install";
    fs::rename(staged.string() + prefix, install);
    for_model_ ? add_names(install) : add_tracing_server(install);
    return modules;
  }

  // A patch may keep our module from compiling, and the server still runs without it.
  bool compile_module(const char* kind, const fs::path& output) const {
    return run({"gcc", "-O2", kind, "-fPIC", "-fno-strict-aliasing", "-D_GNU_SOURCE",
                "-Isrc/include", module_, "-o", output}) == 0;
  }

  void add_names(const fs::path& install) const {
    compile_module("-shared", install / "lib/shmlab_names.so");
    require(run_to_end({{"nm", "--numeric-sort", "--defined-only", "bin/postgres"},
                        install,
                        install / "symbols"}),
            "nm");
  }

  void add_tracing_server(const fs::path& install) const {
    const fs::path object = work_ / "temporary/requests.o";
    const fs::path linked = work_ / "tree/src/backend/postgres";
    fs::remove(linked);
    if (compile_module("-c", object) &&
        run({"make", "--silent", "-C", "src/backend", "postgres",
             "CC=gcc -Wl,--wrap=BufTableLookup " + object.string()}) == 0) {
      fs::rename(linked, install / "bin" / tracing_server);
    }
  }

  const Source& source_;
  Cache& cache_;
  fs::path scratch_;
  fs::path guest_ = guest_folder();
  fs::path work_;
  bool for_model_;
  std::vector<std::string> flags_;
  fs::path module_ = guest_ / (for_model_ ? "names.c" : "requests.c");
  fs::path log_;
  std::string recipe_;  // All that decides a build but its source.
};

}  // namespace

fs::path find_or_build(const Settings& settings, const Source& source, const std::string& mentions,
                       Cache& cache, const fs::path& scratch) {
  return Builder(settings, source, cache, scratch).find_or_build(mentions);
}

void require_build_tools(Engine engine) {
  if (engine == Engine::model && !fs::exists(fs::path(guest_folder()) / runtime_library)) {
    throw UserError("a real server runs on the model only on x86-64, with gcc");
  }
  std::vector<std::string> missing;
  for (const char* tool : {"gcc", "make", "bison", "flex", "perl", "git", "patch", "tar", "awk"}) {
    if (!is_on_path(tool)) missing.emplace_back(tool);
  }
  if (missing.empty()) return;
  throw UserError("building PostgreSQL needs what is not installed here: {}", join(missing));
}

}  // namespace shmlab
