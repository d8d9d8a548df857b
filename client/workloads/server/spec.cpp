#include "client/workloads/server/spec.hpp"

#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

void server_defaults(Draft& draft) {
  const Settings& settings = draft.settings();
  if (draft.checking()) throw UserError("the checker cannot run a real server");
  for (const Setting* idle : SettingList{&setting::ops, &setting::think, &setting::stall,
                                         &setting::stalls, &setting::postgres, &setting::pin,
                                         &setting::numa, &setting::huge_pages, &setting::padding}) {
    draft.drop(*idle, "on a real server");
  }
  if (server_settings_in(settings).contains("shared_buffers")) {
    draft.drop(setting::buffers, "together with --set shared_buffers");
  }
  if (settings[setting::drivers] == DriverPlace::local)
    draft.drop(setting::round_trip, "without --drivers remote");
  if (settings.engine() == Engine::model) {
    draft.suggest(setting::commit_time, "200us");
    if (draft.given(setting::duration)) draft.drop(setting::budget, "together with --duration");
    return;
  }
  for (const Setting* modelled : SettingList{&setting::commit_time, &setting::drivers,
                                             &setting::budget, &setting::run_ahead}) {
    draft.drop(*modelled, "on a real server without --machine");
  }
  draft.suggest(setting::duration, "3s");
  draft.suggest(setting::warmup, "1s");
}

// They would let the server out of its private folder, or leave something behind.
void refuse_reserved_settings(const Settings& settings) {
  const Assignments given = server_settings_in(settings);
  for (const char* name :
       {"config_file", "data_directory", "dynamic_shared_memory_type", "external_pid_file",
        "hba_file", "listen_addresses", "log_destination", "logging_collector", "port",
        "shared_memory_type", "unix_socket_directories"}) {
    if (given.contains(name)) throw UserError("set: {} is shmlab's own to choose", name);
  }
  const auto io_method = given.find("io_method");
  if (settings.engine() == Engine::model && io_method != given.end() &&
      io_method->second == "io_uring") {
    throw UserError("set: the model has no io_uring; io_method may be worker or sync");
  }
}

void validate_server(const Settings& settings) {
  if (!settings.has(setting::tree)) {
    throw UserError("server needs --tree: a folder or tarball of PostgreSQL's source");
  }
  if (settings.has(setting::init) && settings[setting::script] != Script::file) {
    throw UserError("init replaces pgbench's tables, so it needs a --script file of your own");
  }
  refuse_reserved_settings(settings);
}

std::vector<Role> server_roles(const Settings& settings) {
  const int64_t clients = settings[setting::clients];
  const bool shares_cpus = settings[setting::drivers] == DriverPlace::local;
  return {{"client", RoleKind::client, clients},
          {"driver", RoleKind::helper, shares_cpus ? clients : 0},
          {"idle", RoleKind::idle, settings[setting::idle]}};
}

}  // namespace

extern const WorkloadSpec server_workload = {
    .name = "server",
    .summary = "your own PostgreSQL, patched or not, driven by its own pgbench",
    .operation = "transaction",
    .columns = {"p99"},
    .evidence = Evidence::real_code,
    .module = {.title = "A real server",
               .settings = {&setting::tree, &setting::revision, &setting::patch,
                            &setting::configure, &setting::set, &setting::init, &setting::script,
                            &setting::protocol, &setting::scale, &setting::age, &setting::buffers,
                            &setting::prewarm, &setting::commit_time, &setting::idle,
                            &setting::drivers, &setting::round_trip, &setting::budget,
                            &setting::run_ahead},
               .defaults = server_defaults,
               .validate = validate_server},
    .roles = server_roles,
    .make = nullptr};

}  // namespace shmlab
