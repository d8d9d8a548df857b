#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "config/settings/releases.hpp"
#include "config/settings/resolve.hpp"
#include "config/wire/json.hpp"

namespace shmlab {

using Catch::Contains;

TEST_CASE("a release sets each strategy, and explicit settings override it", "[config]") {
  const WorkloadSpec& snapshot = workload_named("snapshot");
  const Settings old = resolve(snapshot, {{"lwlock", "cas"}, {"postgres", "9.3"}});
  CHECK(old.text("lwlock") == "cas");
  CHECK(old.text("spinlock") == "tas");
  CHECK_FALSE(old.has("sweep"));
  CHECK(resolve(snapshot, {{"postgres", "12"}}).text("lwlock") == "atomic-listwalk");

  for (const auto& [name, text] : release_settings("18")) {
    CAPTURE(name);
    CHECK(setting_named(name).fallback == text);
  }
}

TEST_CASE("a setting without effect is refused as a flag and ignored in a file", "[config]") {
  const WorkloadSpec& spin = workload_named("spin");
  CHECK_THROWS_WITH(resolve(spin, {{"lwlock", "cas"}}), Contains("no effect on the workload"));
  CHECK_FALSE(resolve(spin, {{"lwlock", "cas", "file:1"}}).has("lwlock"));
  CHECK_THROWS_WITH(resolve(spin, {{"ops", "5"}, {"duration", "1s"}}), Contains("together with"));
  CHECK_FALSE(resolve(spin, {{"ops", "5", "file:1"}, {"duration", "1s"}}).has("ops"));
  CHECK_THROWS_WITH(resolve(spin, {{"spinlock", "pthread"}}, true), Contains("cannot run on"));
}

TEST_CASE("each workload's settings travel whole, and resolve to themselves", "[config]") {
  for (const std::string& name : workload_names()) {
    const Settings point = resolve(workload_named(name), {});
    CAPTURE(name);
    CHECK(Json(point).get<Settings>() == point);
    std::vector<Given> given;
    for (const auto& [setting, value] : point.values()) given.push_back({setting, value.text});
    CHECK(resolve(point.workload(), given) == point);
  }
}

TEST_CASE("every number has a limit, and every setting one declaration", "[config]") {
  const std::vector<std::string> names = setting_names();
  for (const std::string& name : names) {
    const Setting& setting = setting_named(name);
    CAPTURE(name);
    CHECK(std::ranges::count(names, name) == 1);
    if (setting.type <= Type::pages && setting.type != Type::percent) CHECK(!setting.max.empty());
  }
}

}  // namespace shmlab
