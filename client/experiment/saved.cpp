#include "client/experiment/saved.hpp"

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>
#include <set>

#include "client/experiment/verdicts.hpp"
#include "config/base/limits.hpp"
#include "config/base/text.hpp"
#include "config/files/input_file.hpp"

namespace shmlab {
namespace {

struct Saved {
  std::string path;
  Json result;
};

size_t line_at(std::string_view text, size_t offset) {
  return 1 + static_cast<size_t>(std::ranges::count(text.substr(0, offset), '\n'));
}

// Where the object that starts here ends, since GNU parallel leaves many in one file. Copying JSON
// recurses, so absurd nesting is refused before it is parsed.
size_t end_of_object(std::string_view text, size_t start, const std::string& path) {
  constexpr int depth_max = 64;
  int depth = 0;
  bool quoted = false;
  for (size_t i = start; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (quoted) {
      i += c == '\\' ? 1 : 0;
    } else if ((c == '{' || c == '[') && ++depth > depth_max) {
      throw UserError("{}:{}: nested too deeply", path, line_at(text, i));
    } else if ((c == '}' || c == ']') && --depth == 0) {
      return i + 1;
    }
  }
  throw UserError("{}:{}: the result is cut short", path, line_at(text, text.size() - 1));
}

// Fills in what a writer may leave out, and checks the type of what is there.
void complete(Json& object, const Json& blanks, const std::string& where) {
  if (!object.is_object()) throw UserError("{}: expected an object", where);
  for (const auto& [key, blank] : blanks.items()) {
    if (!object.contains(key)) object[key] = blank;
    if (object[key].type() != blank.type()) {
      throw UserError("{}: '{}' must be of type {}", where, key, blank.type_name());
    }
  }
}

// Points are grouped and matched by these names and values, so another tool's spelling of them,
// such as 2.0 for 2, must not matter.
void respell(Json& point, const std::string& where) {
  for (const char* key : {"workload", "engine"}) {
    point[key] = lower_case(trim(point[key].get<std::string>()));
  }
  if (point["workload"] == "") throw UserError("{}: it names no workload", where);
  if (const Json& engine = point["engine"];
      engine != "native" && engine != "model" && engine != "checker") {
    throw UserError("{}: unknown engine {}", where, excerpt(engine.get<std::string>()));
  }
  std::map<std::string, Json> settings = point["settings"];
  for (auto& [name, value] : settings) {
    const double real = value.is_number_float() ? value.get<double>() : 0.5;
    if (real == std::floor(real) && std::abs(real) < 9e15) value = static_cast<int64_t>(real);
  }
  point["settings"] = settings;
  for (const Json& figure : point["throughput"]) {
    if (figure.is_string()) throw UserError("{}: its throughput is not a number", where);
  }
}

void check_result(Json& result, const std::string& path) {
  if (!result.contains("format") || !result.contains("points")) {
    throw UserError("{} is not a shmlab result: it has no 'format' or no 'points'", path);
  }
  if (result["format"] != 1) {
    throw UserError("{} has format {}, and this shmlab reads format 1", path,
                    excerpt(result["format"].dump()));
  }
  const Json object = Json::object();
  const Json list = Json::array();
  complete(result, {{"host", object}, {"experiments", list}, {"points", list}}, path);
  const Json blanks = {{"workload", ""},       {"engine", "native"},   {"settings", object},
                       {"throughput", object}, {"latency_ns", object}, {"metrics", object},
                       {"locks", list},        {"violations", list},   {"warnings", list},
                       {"trials", list}};
  size_t number = 0;
  for (Json& point : result["points"]) {
    const std::string where = fmt::format("{}: point {}", path, ++number);
    complete(point, blanks, where);
    respell(point, where);
    point.erase("change");
  }
}

void read_file(const std::string& path, std::deque<Saved>& all) {
  const std::string text = read_text_file(path, result_bytes_max);
  for (size_t start = 0; (start = text.find_first_not_of(" \t\n", start)) != text.npos;) {
    if (text[start] != '{') {
      throw UserError(
          "{}:{}: expected a result saved as JSON, not {}", path, line_at(text, start),
          excerpt(text.substr(start, std::min<size_t>(text.find('\n', start) - start, 100))));
    }
    const size_t end = end_of_object(text, start, path);
    try {
      all.push_back({path, Json::parse(text.data() + start, text.data() + end)});
    } catch (const Json::parse_error& error) {
      const std::string_view what = error.what();
      throw UserError("{}:{}: {}", path, line_at(text, start + error.byte - 1),
                      what.substr(what.find(": ") + 2, 200));
    }
    check_result(all.back().result, path);
    start = end;
  }
}

// The entry's place in the list, which gains it if need be.
size_t place_in(Json& list, const Json& entry) {
  const auto found = std::find(list.begin(), list.end(), entry);
  if (found != list.end()) return static_cast<size_t>(found - list.begin());
  list.push_back(entry);
  return list.size() - 1;
}

// The shards of one comparison, or one whole result.
struct Run {
  Json numbers = Json::array();
  size_t shard_count = 0;
  std::string fingerprint = {};
  std::vector<Json> points = {};
};

class Joiner {
 public:
  void add(Saved& saved) {
    Json& part = saved.result;
    Run& run = run_of(saved);
    if (hosts_.empty()) place_in(hosts_, part["host"]);
    place_in(scenarios_, part.value("scenario", Json()));
    for (const Json& command : commands_of(part)) place_in(commands_, command);
    for (const Json& warning : part.value("warnings", Json::array())) {
      if (!warning.get<std::string>().starts_with(missing_prefix)) place_in(warnings_, warning);
    }
    // Experiments that look alike are the same one only if they have the same place in their file.
    std::vector<size_t> experiments;
    for (const Json& experiment : part["experiments"]) {
      const std::string key =
          to_line({experiments.size(), experiment, part.value("scenario", Json())});
      const auto [place, is_new] = experiment_places_.try_emplace(key, experiments_.size());
      if (is_new) experiments_.push_back(experiment);
      experiments.push_back(place->second);
    }
    for (Json& point : part["points"]) {
      if (point.contains("experiment")) {
        const size_t number = point["experiment"];
        if (number >= experiments.size())
          throw UserError("{}: no experiment {}", saved.path, number);
        point["experiment"] = experiments[number];
      }
      if (point["engine"] == "native") {
        const Json& host = point.contains("host") ? part.at("hosts").at(point["host"].get<size_t>())
                                                  : part["host"];
        point["host"] = place_in(hosts_, host);
      }
      run.points.push_back(std::move(point));
    }
  }

  Json finish() {
    Json result = {{"format", 1}, {"host", hosts_.front()}};
    result.get_ref<Json::object_t&>().reserve(16);  // Growing would copy every point.
    if (hosts_.size() > 1) result["hosts"] = hosts_;
    if (commands_.size() == 1) result["command"] = commands_[0];
    if (commands_.size() > 1) result["commands"] = commands_;
    if (scenarios_.size() == 1 && !scenarios_[0].is_null()) result["scenario"] = scenarios_[0];
    result["experiments"] = experiments_;
    Json points = Json::array();
    size_t runs_before = 0;
    for (Run& run : runs_) {
      if (run.shard_count > 0) finish_shards(run, result);
      size_t last = 0;
      for (Json& point : run.points) {
        const size_t own = point.value("run", size_t{1});
        last = std::max(last, own);
        if (runs_.size() > 1) point["run"] = runs_before + own;
        if (hosts_.size() == 1) point.erase("host");
        points.push_back(std::move(point));
      }
      runs_before += last;
    }
    result["points"] = std::move(points);
    if (!warnings_.empty()) result["warnings"] = warnings_;
    return result;
  }

 private:
  static constexpr std::string_view missing_prefix = "missing shard";

  Run& run_of(const Saved& saved) {
    if (!saved.result.contains("shard")) return runs_.emplace_back();
    const Json& shard = saved.result.at("shard");
    const size_t count = shard.at("count");
    if (count == 0 || count > points_max)
      throw UserError("{}: a wrong count of shards", saved.path);
    const std::string fingerprint = shard.at("of");
    auto run = std::ranges::find_if(runs_, [&](const Run& each) {
      return each.fingerprint == fingerprint && each.shard_count == count;
    });
    if (run == runs_.end()) run = runs_.insert(run, {Json::array(), count, fingerprint});
    for (const Json& number : shard.at("numbers")) {
      if (const size_t before = run->numbers.size(); place_in(run->numbers, number) < before) {
        throw UserError("{}: shard {}/{} is given twice", saved.path, number.dump(), count);
      }
    }
    return *run;
  }

  void finish_shards(Run& run, Json& result) {
    std::ranges::stable_sort(run.points, {},
                             [](const Json& point) { return point.value("position", 0); });
    const auto present = run.numbers.get<std::set<size_t>>();
    std::vector<std::string> missing;
    for (size_t number = 1; number <= run.shard_count; ++number) {
      if (!present.contains(number))
        missing.push_back(fmt::format("{}/{}", number, run.shard_count));
    }
    if (missing.empty()) return;
    warnings_.push_back(
        fmt::format("{}{} {}", missing_prefix, missing.size() > 1 ? "s" : "", join(missing)));
    for (const std::string& name : missing) result["missing_shards"].push_back(name);
    if (runs_.size() > 1) return;
    result["shard"] = {{"numbers", present}, {"count", run.shard_count}, {"of", run.fingerprint}};
  }

  std::deque<Run> runs_;
  std::map<std::string, size_t> experiment_places_;
  Json experiments_ = Json::array();
  Json hosts_ = Json::array();
  Json scenarios_ = Json::array();
  Json commands_ = Json::array();
  Json warnings_ = Json::array();
};

// What must agree for two points to be the same measurement. A setting that the older result has
// never heard of is passed over while it has its default.
std::string identity_of(const Json& point, const std::set<std::string>& old_names) {
  std::map<std::string, Json> settings = point.at("settings");
  std::erase_if(settings, [&](const auto& entry) {
    const auto& [name, value] = entry;
    if (name == "repeat") return true;
    const Setting* setting = lookup_setting(name);
    return !old_names.contains(name) && setting != nullptr && !setting->fallback.empty() &&
           parse_value(*setting, setting->fallback).text ==
               (value.is_string() ? value.template get<std::string>() : value.dump());
  });
  return to_line({point.at("workload"), point.at("engine"), settings});
}

// Hosts of one kind are accepted, because a CI job seldom gets the same machine twice.
std::string hardware_of(const Json& result, const Json& point) {
  if (point.at("engine") != "native") return "";
  const Json& host = point.contains("host") ? result.at("hosts").at(point.at("host").get<size_t>())
                                            : result.at("host");
  return fmt::format("{} with {} CPUs", host.value("cpu", ""), host.value("cpus", 0));
}

}  // namespace

Json commands_of(const Json& result) {
  const Json command = result.value("command", Json());
  return command.is_null() ? result.value("commands", Json::array()) : Json::array({command});
}

Json load_results(const std::vector<std::string>& paths) {
  Joiner joiner;
  for (const std::string& path : paths) {
    try {
      std::deque<Saved> parts;
      read_file(path, parts);
      for (Saved& part : parts) joiner.add(part);
    } catch (const Json::exception& error) {
      throw UserError("{} is not a shmlab result: {}", path, error.what());
    }
  }
  return joiner.finish();
}

void compare_with_baseline(Json& result, const Json& old, const std::string& old_name) {
  std::set<std::string> old_names;
  for (const Json& point : old.at("points")) {
    for (const auto& [name, value] : point.at("settings").items()) old_names.insert(name);
  }
  std::map<std::string, std::deque<const Json*>> before;
  std::set<std::string> old_hardware;
  for (const Json& point : old.at("points")) {
    old_hardware.insert(hardware_of(old, point));
    before[hardware_of(old, point) + identity_of(point, old_names)].push_back(&point);
  }
  size_t compared = 0;
  size_t regressions = 0;
  for (Json& point : result.at("points")) {
    const std::string hardware = hardware_of(result, point);
    if (!hardware.empty() && !old_hardware.contains(hardware) && !old_hardware.empty()) {
      throw UserError("{} was not measured on {}, and different hosts cannot be compared", old_name,
                      hardware);
    }
    std::deque<const Json*>& matches = before[hardware + identity_of(point, old_names)];
    if (matches.empty()) continue;
    const Json& match = *matches.front();
    if (matches.size() > 1) matches.pop_front();
    const Metric metric = ranking_metric(result, point);
    if (has_failed(point) || has_failed(match) || !metric.of(point) || !metric.of(match)) continue;
    Json change = judge(metric, point, match, false);
    change["before"] = metric.of(match).value_or(0);
    if (change["low"].is_null() && !change["ratio"].is_null() && point["engine"] == "native") {
      throw UserError("one trial cannot show a regression; measure both with --repeat 2 or more");
    }
    ++compared;
    regressions += change["verdict"] == "slower" ? 1 : 0;
    point["change"] = std::move(change);
  }
  const Json& points = result.at("points");
  if (compared == 0 && std::ranges::none_of(points, has_failed)) {
    throw UserError("{} has no point with the same settings to compare with", old_name);
  }
  if (compared < points.size()) {
    const std::string warning = fmt::format("{} of {} points could not be compared with {}",
                                            points.size() - compared, points.size(), old_name);
    result["warnings"].push_back(warning);
  }
  result["baseline"] = {{"file", old_name}, {"compared", compared}, {"regressions", regressions}};
}

}  // namespace shmlab
