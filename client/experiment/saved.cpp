#include "client/experiment/saved.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "client/experiment/grouping.hpp"
#include "client/harness/run.hpp"
#include "config/base/limits.hpp"
#include "config/base/text.hpp"
#include "config/files/input_file.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

// Unlike Json, this one copies nothing as it grows, so no nesting overflows the stack as it parses.
using AnyJson = nlohmann::json;

bool is_deeper_than(const AnyJson& json, int levels) {
  if (!json.is_structured()) return false;
  return levels == 0 || std::any_of(json.begin(), json.end(), [&](const AnyJson& inner) {
           return is_deeper_than(inner, levels - 1);
         });
}

class Objects {
 public:
  explicit Objects(const std::string& path)
      : path_(path), stream_(read_text_file(path, result_bytes_max)) {}

  std::optional<Json> next() {
    constexpr int depth_max = 64;
    if ((stream_ >> std::ws).eof()) return {};
    const auto start = static_cast<size_t>(stream_.tellg());
    if (const std::string_view rest = stream_.view().substr(start); rest.front() != '{') {
      throw error(start, "expected a result saved as JSON, not " +
                             excerpt(rest.substr(0, rest.find('\n'))));
    }
    AnyJson json;
    try {
      stream_ >> json;
    } catch (const AnyJson::exception& fault) {
      if (stream_.eof()) throw error(stream_.view().size() - 1, "the result is cut short");
      const std::string_view what =
          fault.what();  // After the library's own name for it, and its place.
      const size_t cause = what.find(": ") != what.npos ? what.find(": ") : what.find("] ");
      throw error(static_cast<size_t>(stream_.tellg()) - 1, what.substr(cause + 2, 200));
    }
    if (is_deeper_than(json, depth_max)) throw error(start, "nested too deeply");
    return Json(json);
  }

 private:
  UserError error(size_t offset, std::string_view message) const {
    const auto line = 1 + std::ranges::count(stream_.view().substr(0, offset), '\n');
    return UserError("{}:{}: {}", path_, line, message);
  }

  std::string path_;
  std::istringstream stream_;
};

constexpr double released_resolution = 1.3;  // As the docs of 0.1.0 gave it.

// Results of 0.1.0 carry no declarations, so this build's stand in for them.
WorkloadInfo declarations_of(const std::string& name) {
  const WorkloadSpec* workload = lookup_workload(name);
  if (workload == nullptr) return {"operation", WorkloadSpec{}.columns, {}};
  WorkloadInfo info = WorkloadInfo::of(*workload);
  info.metrics = Run::metrics_of(resolve(*workload, {}));
  return info;
}

// Results of 0.1.0 have only the waits of all processes together.
void derive_client_time(Point& point) {
  const double clients = point.number(setting::clients).value_or(1);
  const double whole = point.seconds() * second * clients;
  if (point.client_time || whole == 0 ||
      (point.processes && static_cast<double>(*point.processes) != clients))
    return;
  std::vector<TimeShare>& shares = point.client_time.emplace();
  for (const LockUse& lock : point.locks) {
    shares.push_back(
        {lock.name, TimeShare::Kind::lock, (lock.wait_ns - lock.spinlock_wait_ns) / whole});
    shares.push_back({lock.name, TimeShare::Kind::inner_spinlock, lock.spinlock_wait_ns / whole});
  }
  for (const auto& [name, time] : point.waits_ns)
    shares.push_back({name, TimeShare::Kind::event, time / whole});
  std::erase_if(shares, [](const TimeShare& each) { return each.share <= 0; });
  std::ranges::stable_sort(shares, std::greater{}, &TimeShare::share);
}

// They do not if the points have been edited since.
bool verdicts_fit(const std::vector<Verdict>& verdicts, const std::vector<Point>& points) {
  return std::ranges::all_of(verdicts, [&](const Verdict& verdict) {
    return std::max(verdict.point, verdict.baseline) < points.size() &&
           group_of(points[verdict.point]) == group_of(points[verdict.baseline]);
  });
}

void check_and_complete(Result& result) {
  for (size_t index = 0; index < result.points.size(); ++index) {
    Point& point = result.points[index];
    point.workload = lower_case(trim(point.workload));
    if (point.workload.empty()) throw UserError("points[{}] names no workload", index);
    if (point.experiment && *point.experiment >= result.experiments.size()) {
      throw UserError("points[{}]: there is no experiment {}", index, *point.experiment);
    }
    if (point.host && *point.host >= result.hosts.size()) {
      throw UserError("points[{}]: there is no host {}", index, *point.host);
    }
    if (!result.workloads.contains(point.workload))
      result.workloads[point.workload] = declarations_of(point.workload);
    derive_client_time(point);
    if (point.prediction && !point.prediction->resolution)
      point.prediction->resolution = released_resolution;
    point.change.reset();
  }
  if (result.verdicts && !verdicts_fit(*result.verdicts, result.points)) result.verdicts.reset();
  if (result.shard && (result.shard->count == 0 || result.shard->count > points_max)) {
    throw UserError("shard.count must be from 1 to {}", points_max);
  }
}

Result result_in(const Json& json, const std::string& path) {
  if (!json.contains("format") || !json.contains("points")) {
    throw UserError("{} is not a shmlab result: it has no 'format' or no 'points'", path);
  }
  if (json.at("format") != Result::format) {
    throw UserError("{} has format {}, and this shmlab reads format {}", path,
                    excerpt(trim(to_line(json.at("format")))), Result::format);
  }
  try {
    auto result = read_json<Result>(json);
    check_and_complete(result);
    return result;
  } catch (const UserError& error) {
    throw UserError("{}: {}", path, error.what());
  }
}

}  // namespace

std::vector<Result> read_results(const std::string& path) {
  std::vector<Result> results;
  Objects objects(path);
  while (const std::optional<Json> json = objects.next()) results.push_back(result_in(*json, path));
  return results;
}

}  // namespace shmlab
