#include "config/wire/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "config/base/errors.hpp"

namespace shmlab {
namespace {

// Each structure lists its fields once, for a visitor that either writes or reads them.
void each_field(auto& percentiles, auto visit, std::type_identity<Percentiles> /*type*/) {
  visit("samples", percentiles.samples);
  visit("p50", percentiles.p50);
  visit("p99", percentiles.p99);
  visit("p999", percentiles.p999);
  visit("max", percentiles.max);
}

void each_field(auto& lock, auto visit, std::type_identity<LockUse> /*type*/) {
  visit("name", lock.name);
  visit("acquires", lock.acquires);
  visit("contended", lock.contended);
  visit("spins", lock.spins);
  visit("sleeps", lock.sleeps);
  visit("wait_ns", lock.wait_ns);
  visit("spinlock_wait_ns", lock.spinlock_wait_ns);
}

void each_field(auto& violation, auto visit, std::type_identity<Violation> /*type*/) {
  visit("kind", violation.kind);
  visit("message", violation.message);
  visit("replay", violation.replay);
  visit("story", violation.story);
}

void each_field(auto& trial, auto visit, std::type_identity<Trial> /*type*/) {
  visit("ops", trial.ops);
  visit("seconds", trial.seconds);
  visit("client_ops", trial.client_ops);
  visit("latency_ns", trial.latency_ns);
  visit("metrics", trial.metrics);
  visit("locks", trial.locks);
  visit("waits_ns", trial.waits_ns);
  visit("violations", trial.violations);
  visit("warnings", trial.warnings);
  visit("disturbance", trial.disturbance);
  visit("batch_rates", trial.batch_rates);
  visit("extra", trial.extra);
}

template <typename T>
void write_fields(Json& json, const T& item) {
  const auto write = [&](const char* key, const auto& field) { json[key] = field; };
  each_field(item, write, std::type_identity<T>{});
}

template <typename T>
void read_fields(const Json& json, T& item) {
  const auto read = [&](const char* key, auto& field) {
    if (json.contains(key)) json.at(key).get_to(field);
  };
  each_field(item, read, std::type_identity<T>{});
}

Json value_to_json(const Setting& setting, const Value& value) {
  if (setting.type == Type::count || setting.type == Type::pages) return value.integer;
  if (setting.type != Type::percent && setting.type != Type::number) return value.text;
  if (value.real == std::floor(value.real)) return static_cast<int64_t>(value.real);
  return value.real;
}

Engine engine_named(const std::string& name) {
  for (const Engine engine : {Engine::native, Engine::model, Engine::checker}) {
    if (name_of(engine) == name) return engine;
  }
  throw UserError("unknown engine '{}'", name);
}

}  // namespace

static void to_json(Json& json, const Percentiles& item) { write_fields(json, item); }
static void from_json(const Json& json, Percentiles& item) { read_fields(json, item); }
void to_json(Json& json, const LockUse& lock) { write_fields(json, lock); }
void from_json(const Json& json, LockUse& lock) { read_fields(json, lock); }
void to_json(Json& json, const Trial& trial) { write_fields(json, trial); }
void from_json(const Json& json, Trial& trial) { read_fields(json, trial); }
void from_json(const Json& json, Violation& violation) { read_fields(json, violation); }

void to_json(Json& json, const Violation& violation) {
  write_fields(json, violation);
  if (violation.replay.empty()) json.erase("replay");
  if (violation.story.empty()) json.erase("story");
}

Json values_to_json(const Settings& settings) {
  Json json = Json::object();
  for (const auto& [name, value] : settings.values()) {
    json[name] = value_to_json(setting_named(name), value);
  }
  return json;
}

void to_json(Json& json, const Settings& settings) {
  if (settings.has_workload()) json["workload"] = settings.workload().name;
  json["engine"] = name_of(settings.engine());
  json["settings"] = values_to_json(settings);
}

void from_json(const Json& json, Settings& settings) {
  const WorkloadSpec* workload =
      json.contains("workload") ? &workload_named(json.at("workload").get<std::string>()) : nullptr;
  settings = Settings(workload, engine_named(json.at("engine").get<std::string>()));
  for (const auto& [name, value] : json.at("settings").items()) {
    settings.set(name, value.is_string() ? value.get<std::string>() : value.dump());
  }
}

std::string to_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace shmlab
