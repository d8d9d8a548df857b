#include "shm/buffers/settings.hpp"

#include <nlohmann/json.hpp>

#include "client/workloads/common/settings.hpp"
#include "config/settings/assignments.hpp"
#include "config/settings/flags.hpp"
#include "config/settings/releases.hpp"
#include "config/settings/resolve.hpp"
#include "config/settings/scenario.hpp"
#include "config/wire/json.hpp"
#include "shm/locks/settings.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/processes.hpp"

namespace shmlab {

using Catch::Contains;

TEST_CASE("a release sets each strategy, and explicit settings override it", "[config]") {
  const WorkloadSpec& snapshot = workload_named("snapshot");
  const Settings old = resolve(snapshot, {{"lwlock", "cas"}, {"postgres", "9.3"}});
  CHECK(old.text(setting::lwlock) == "cas");
  CHECK(old.text(setting::spinlock) == "tas");
  CHECK_FALSE(old.has(setting::sweep));
  CHECK(resolve(snapshot, {{"postgres", "11"}}).text(setting::lwlock) == "atomic-listwalk");

  for (const auto& [setting, value] : release_settings("18")) {
    CAPTURE(setting->name);
    CHECK(is_default(*setting, value.text));
  }
}

TEST_CASE("a setting without effect is refused as a flag and ignored in a file", "[config]") {
  const WorkloadSpec& spin = workload_named("spin");
  CHECK_THROWS_WITH(resolve(spin, {{"lwlock", "cas"}}), Contains("no effect on the workload"));
  CHECK_FALSE(resolve(spin, {{"lwlock", "cas", "file:1"}}).has(setting::lwlock));
  CHECK_THROWS_WITH(resolve(spin, {{"ops", "5"}, {"duration", "1s"}}), Contains("together with"));
  CHECK_FALSE(resolve(spin, {{"ops", "5", "file:1"}, {"duration", "1s"}}).has(setting::ops));
  CHECK_THROWS_WITH(resolve(spin, {{"spinlock", "pthread"}}, true), Contains("cannot run on"));
}

TEST_CASE("each workload's settings travel whole, and resolve to themselves", "[config]") {
  for (const std::string& name : test::own_workloads()) {
    const Settings point = resolve(workload_named(name), {});
    CAPTURE(name);
    CHECK(read_json<Settings>(Json(point)) == point);
    std::vector<Given> given;
    for (const auto& [setting, value] : point.values())
      given.push_back({std::string(setting->name), value.text});
    CHECK(resolve(point.workload(), given) == point);
  }
}

TEST_CASE("a range doubles, and ends with its end", "[config]") {
  using Texts = std::vector<std::string>;
  CHECK(make_axis("clients", {"1..6", "9"}, "").values == Texts{"1", "2", "4", "6", "9"});
  CHECK(make_axis("buffers", {"8MB..32MB"}, "").values == Texts{"1024", "2048", "4096"});
  CHECK(make_axis("think", {"500ns..2us"}, "").values == Texts{"500ns", "1us", "2us"});
  CHECK(make_axis("trace", {"../a..b"}, "").values == Texts{"../a..b"});
  CHECK_THROWS_WITH(make_axis("think", {"0..1us"}, ""), Contains("cannot start at 0"));
  CHECK_THROWS_WITH(make_axis("clients", {"8..2"}, ""), Contains("backwards"));
}

TEST_CASE("each server setting has a list of its own, and quotes keep a value whole", "[config]") {
  using Texts = std::vector<std::string>;
  CHECK(assignment_product({"B=1, 2", "a='x,y'", "b=3"}) ==
        Texts{"a='x,y'; b=1", "a='x,y'; b=2", "a='x,y'; b=3"});
  CHECK(assignments_overlaid({"a=1; b=1", "a=2; b=1"}, {"a=3"}) == Texts{"a=3; b=1"});
  const Assignments awkward = {{"a", ""}, {"b", "it's; so"}, {"c", "x=\"1\""}};
  CHECK(parse_assignments(spelt(awkward)) == awkward);
  CHECK_THROWS_WITH(assignment_product({"a=1,b=2"}), Contains("a second '='"));
  CHECK_THROWS_WITH(assignment_product({"work_mem"}), Contains("not NAME=VALUE"));
  CHECK_THROWS_WITH(assignment_product({"a=1,"}), Contains("lacks a value"));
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

TEST_CASE("a workload reads only the settings that it lists", "[config]") {
  const Settings spin = resolve(workload_named("spin"), {{"hold", "1us"}});
  CHECK(spin[setting::hold] == 1000);
  CHECK_THROWS_WITH(spin[setting::lwlock], Contains("'spin' reads the setting 'lwlock'"));
  CHECK_THROWS_WITH(spin[setting::rate], Contains("has no value"));
  CHECK_THROWS_WITH(resolve_segment({})[setting::hold], Contains("the segment reads"));

  // Listed, but of no effect here.
  const Settings checked = resolve(workload_named("spin"), {}, true);
  CHECK_FALSE(checked.has(setting::hold));
  CHECK(checked[setting::hold] == 50);
  const Settings hints = resolve(workload_named("hints"), {});
  CHECK_FALSE(hints.has(setting::sweep));
  CHECK(hints.text(setting::sweep) == "atomic");
}

TEST_CASE("a strategy's own setting goes wherever the strategy does", "[config]") {
  const Setting& passes = setting_named("cohort-passes");
  const WorkloadSpec& lock = workload_named("lock");
  CHECK(resolve(lock, {{"spinlock", "cohort"}}).text(passes) == "64");
  CHECK_FALSE(resolve(lock, {}).has(passes));
  CHECK_THROWS_WITH(resolve(lock, {{"cohort-passes", "2"}}), Contains("without --spinlock cohort"));

  const Settings daemon = resolve_segment({{"spinlock", "cohort"}, {"cohort-passes", "2"}});
  CHECK(resolve_attached(lock, {}, daemon).text(passes) == "2");
  CHECK_THROWS_WITH(resolve_attached(lock, {{"cohort-passes", "3"}}, daemon),
                    Contains("is 2 in the daemon"));
}

TEST_CASE("flags and words may come in any order", "[config]") {
  const auto parsed = [](std::vector<std::string> words) {
    std::vector<char*> argv = {const_cast<char*>("shmlab")};
    for (std::string& word : words) argv.push_back(word.data());
    const Arguments arguments = parse_arguments(static_cast<int>(argv.size()), argv.data());
    std::string text;
    for (const std::string& word : arguments.words) text += word + " ";
    for (const Given& flag : arguments.flags) text += flag.name + "=" + flag.text + " ";
    return text;
  };
  CHECK(parsed({"check", "--weaken", "lock"}) == "check lock weaken=on ");
  CHECK(parsed({"--leader", "on,off", "gather", "--merge", "--ring=8"}) ==
        "gather leader=on,off merge=on ring=8 ");
  CHECK(parsed({"--leader=off", "1"}) == "1 leader=off ");
  CHECK(parsed({"--ops", "1", "--seed", "-2", "--ops", "3"}) == "seed=-2 ops=3 ");
  CHECK(parsed({"-", "--trace", "-", "--", "--ops"}) == "- --ops trace=- ");
  CHECK_THROWS_WITH(parsed({"--dur", "1s"}), Contains("did you mean '--duration'"));
  CHECK_THROWS_WITH(parsed({"-clients", "1"}), Contains("did you mean '--clients'"));
  CHECK_THROWS_WITH(parsed({"-hx"}), Contains("unknown flag '-hx'"));
  CHECK_THROWS_WITH(parsed({"--ops", "--seed", "1"}), "--ops needs a value");
  CHECK_THROWS_WITH(parsed({"--ops="}), "--ops needs a value");
}

}  // namespace shmlab
