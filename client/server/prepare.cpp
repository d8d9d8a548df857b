#include "client/server/prepare.hpp"

#include "client/server/build.hpp"
#include "client/server/cluster.hpp"
#include "client/workloads/server/spec.hpp"
#include "config/base/paths.hpp"
#include "config/files/input_file.hpp"
#include "config/settings/machine.hpp"

namespace shmlab {
namespace {

constexpr size_t sql_bytes_max = 256 * megabyte;

std::string key_of(const Settings& settings, const SettingList& deciding) {
  std::string key;
  for (const Setting* setting : deciding)
    key += unless_none(settings, *setting).value_or("") + '\0';
  return key;
}

void open_to_all(const fs::path& path) {
  const bool runs = (fs::status(path).permissions() & fs::perms::owner_exec) != fs::perms::none;
  fs::permissions(path, static_cast<fs::perms>(runs ? 0755 : 0644));
}

}  // namespace

void transfer(Node& node, PreparedServer& prepared) {
  node.field("scratch", prepared.scratch);
  node.field("install", prepared.install);
  node.field("cluster", prepared.cluster);
  node.field("script", prepared.script);
}

const Source& ServerPreparer::source_of(const Settings& settings) {
  const std::string key = key_of(settings, {&setting::tree, &setting::revision, &setting::patch});
  return sources_.try_emplace(key, settings, scratch_.path()).first->second;
}

// Empty if the setting names no file.
const std::string& ServerPreparer::text_of(const Settings& settings, const Setting& file) {
  const bool is_file =
      settings.has(file) && (!file.or_file || settings.value(file).integer == Value::a_file);
  const auto [text, is_new] = texts_.try_emplace(is_file ? settings.text(file) : "");
  if (is_new && is_file) text->second = read_text_file(text->first, sql_bytes_max);
  return text->second;
}

void ServerPreparer::check(const Settings& settings) {
  require_build_tools(settings.engine());
  if (settings.engine() == Engine::model) load_machine(settings[setting::machine]);
  text_of(settings, setting::script);
  text_of(settings, setting::init);
  source_of(settings);
}

fs::path ServerPreparer::installed(const fs::path& build, Engine engine) const {
  fs::path copy = scratch_.path() / build.filename();
  if (fs::exists(copy)) return copy;
  mirror(build / "install", copy);
  if (engine == Engine::model) fs::copy(fs::path(guest_folder()) / runtime_library, copy / "lib");
  for (const fs::path& each : fs::recursive_directory_iterator(copy)) open_to_all(each);
  open_to_all(copy);
  return copy;
}

PreparedServer ServerPreparer::prepare(const Settings& settings, std::vector<std::string>& notes) {
  const std::string& script = text_of(settings, setting::script);
  const std::string& init = text_of(settings, setting::init);
  const Source& source = source_of(settings);
  const std::string mentions =
      fmt::format("{} {} {}", script, init, settings.value_or(setting::set, ""));
  fs::path& build =
      builds_[fmt::format("{} {} {} {}", source.digest(), name_of(settings.engine()),
                          key_of(settings, {&setting::configure}), digest_of(mentions))];
  if (build.empty()) build = find_or_build(settings, source, mentions, cache_, scratch_.path());

  ServerFiles files = {installed(build, settings.engine()), scratch_.path() / "making/data"};
  if (!script.empty()) {
    files.script = scratch_.path() / (digest_of(script) + ".sql");
    write_file(files.script, script);
    open_to_all(files.script);
  }
  const fs::path cluster =
      find_or_make_cluster({settings, files, build, init, script}, cache_, notes);
  return {scratch_.path(), files.install, cluster, files.script};
}

}  // namespace shmlab
