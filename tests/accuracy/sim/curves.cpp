#include "tests/accuracy/sim/curves.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <atomic>
#include <map>
#include <thread>

#include "config/base/text.hpp"
#include "config/files/csv.hpp"
#include "config/wire/protocol.hpp"

namespace shmlab::accuracy {
namespace {

const std::vector<std::string> columns = {"source",  "machine", "benchmark", "variant",
                                          "threads", "value",   "unit"};

Point point_of(const std::vector<std::string>& fields) {
  constexpr int64_t threads_max = 4096;
  const int64_t threads = parse_count(fields[4]);
  if (threads < 1 || threads > threads_max) {
    throw UserError("threads must be between 1 and {}", threads_max);
  }
  Point point = {
      lower_case(fields[0]),          fields[1],    lower_case(fields[2]), lower_case(fields[3]),
      static_cast<uint32_t>(threads), std::nullopt, lower_case(fields[6])};
  if (!fields[5].empty()) point.value = parse_number(fields[5]);
  if (point.value && !(*point.value > 0)) throw UserError("a value must be above 0");
  return point;
}

Prediction predict(const Point& point, const Machine& machine, Effort effort) {
  static const std::map<std::string, decltype(&lockhammer)> sources = {
      {"lockhammer", lockhammer},
      {"downs", downs},
      {"atomic_queue", atomic_queue},
      {"folly", folly}};
  const auto source = sources.find(point.source);
  const auto timing =
      source == sources.end() ? std::nullopt : source->second(machine, point, effort);
  if (!timing) return std::nullopt;
  if (point.unit == "ns_per_op_system") return timing->ns_per_op;
  if (point.unit == "ns_per_op_thread") return timing->ns_per_op * timing->threads;
  if (point.unit == "msgs_per_s" || point.unit == "tps") return second / timing->ns_per_op;
  return std::nullopt;
}

// Processes rather than threads, since the simulator has one current virtual CPU.
void in_parallel(const std::function<void()>& work) {
  std::vector<pid_t> children;
  while (children.size() < std::max(std::thread::hardware_concurrency(), 1U)) {
    children.push_back(checked(fork(), "start a worker"));
    if (children.back() != 0) continue;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    _exit(run_program("accuracy", [&] { return work(), 0; }));
  }
  bool failed = false;
  for (const pid_t child : children) {
    int status = 0;
    failed |= waitpid(child, &status, 0) != child || status != 0;
  }
  if (failed) throw RunError("a benchmark failed");
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

}  // namespace

std::vector<Point> read_points(const std::string& path) {
  const std::vector<CsvRow> rows = read_csv_file(path, 16 * megabyte);
  auto row = std::ranges::find_if(
      rows, [](const CsvRow& each) { return each.column_named("benchmark").has_value(); });
  if (row == rows.end()) throw UserError("{}: expected a header of {}", path, join(columns));
  std::vector<size_t> positions;
  for (const std::string& name : columns) {
    const std::optional<size_t> position = row->column_named(name);
    if (!position && name != "value") throw UserError("{}: there is no column '{}'", path, name);
    positions.push_back(position.value_or(SIZE_MAX));
  }
  std::vector<Point> points;
  for (const size_t width = row->fields.size(); ++row != rows.end();) {
    try {
      if (row->fields.size() != width) throw UserError("expected {} fields", width);
      std::vector<std::string> fields;
      for (const size_t at : positions) fields.push_back(at < width ? row->fields[at] : "");
      points.push_back(point_of(fields));
    } catch (const UserError& error) {
      throw UserError("{}:{}: {}", path, row->line, error.what());
    }
  }
  return points;
}

std::string to_csv(const std::vector<Point>& points, const std::vector<Prediction>& predictions) {
  std::string text = join(columns, ",") + ",predicted\n";
  for (size_t index = 0; index < points.size(); ++index) {
    const Point& point = points[index];
    text += fmt::format("{},{},{},{},{},{},{},{}\n", csv_quoted(point.source),
                        csv_quoted(point.machine), csv_quoted(point.benchmark),
                        csv_quoted(point.variant), point.threads,
                        point.value ? fmt::format("{}", *point.value) : "", csv_quoted(point.unit),
                        predictions[index] ? fmt::format("{:.2f}", *predictions[index]) : "");
  }
  return text;
}

std::vector<Prediction> predict(const std::vector<Point>& points,
                                const std::vector<const Machine*>& machines, Effort effort) {
  const Mapping shared(sizeof(size_t) + points.size() * sizeof(Prediction), PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1);
  const std::atomic_ref next(*reinterpret_cast<size_t*>(shared.address()));
  auto* const results = reinterpret_cast<Prediction*>(shared.address() + sizeof(size_t));
  in_parallel([&] {
    for (size_t index = 0; (index = next++) < points.size();) {
      results[index] = machines[index] != nullptr ? predict(points[index], *machines[index], effort)
                                                  : std::nullopt;
    }
  });
  return {results, results + points.size()};
}

const std::string& algorithm_of(const Point& point) {
  return point.source == "folly" ? point.variant : point.benchmark;
}

bool is_held_out(const Point& point, const Machine& machine) {
  return std::ranges::count(machine.fitted_to, algorithm_of(point)) == 0;
}

bool is_contended(const Point& point) {
  return point.threads > 1 && (point.source != "lockhammer" || lockhammer_is_contended(point));
}

std::string curve_of(const Point& point) {
  return fmt::format("{} {} {} {}", point.source, point.machine, point.benchmark, point.variant);
}

void Errors::add(double predicted, double measured) { errors_.push_back(predicted / measured - 1); }

double Errors::bias() const { return median_of(errors_); }

double Errors::worst_tenth() const {
  std::vector<double> sorted = errors_;
  std::ranges::sort(sorted, {}, [](double error) { return std::abs(error); });
  return std::abs(sorted.at(sorted.size() * 9 / 10));
}

double Errors::median() const {
  std::vector<double> sizes = errors_;
  for (double& size : sizes) size = std::abs(size);
  return median_of(sizes);
}

}  // namespace shmlab::accuracy
