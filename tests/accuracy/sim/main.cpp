// The program behind `./dev accuracy` and `./dev fit`.
#include <map>

#include "config/base/text.hpp"
#include "config/wire/protocol.hpp"
#include "tests/accuracy/sim/curves.hpp"

namespace shmlab::accuracy {
namespace {

void report(const std::string& path) {
  const std::vector<Point> points = read_points(path);
  std::map<std::string, std::optional<Machine>> loaded;
  std::vector<const Machine*> machines;
  for (const Point& point : points) {
    const auto [entry, is_new] = loaded.try_emplace(point.machine);
    try {
      if (is_new) entry->second = load_machine(point.machine);
    } catch (const UserError& error) {
      fmt::print(stderr, "no predictions: {}\n", error.what());
    }
    machines.push_back(entry->second ? &*entry->second : nullptr);
  }
  const std::vector<Prediction> predictions = predict(points, machines, Effort::report);
  fmt::print("{}", to_csv(points, predictions));
  fmt::print(stderr, "{}", error_report(points, machines, predictions));
}

void fit_and_print(const std::string& path, const std::string& name,
                   const std::vector<std::string>& left_out) {
  Machine machine = load_machine(name);
  std::vector<Point> points = read_points(path);
  std::erase_if(points, [&](const Point& point) { return point.machine != name || !point.value; });
  if (points.empty()) throw UserError("{}: no row has a value for the machine '{}'", path, name);
  std::vector<std::string>& names = machine.fitted_to;
  names.clear();
  for (const Point& point : points) {
    if (std::ranges::count(names, algorithm_of(point)) == 0) names.push_back(algorithm_of(point));
  }
  for (const std::string& each : left_out) {
    if (std::erase(names, each) == 0) throw UserError("'{}' is none of {}", each, join(names));
  }
  fmt::print("{}", to_toml(fit(machine, points)));
}

}  // namespace
}  // namespace shmlab::accuracy

int main(int argc, char** argv) {
  return shmlab::run_program("accuracy", [&] {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() == 2 && words[0] == "accuracy") {
      shmlab::accuracy::report(words[1]);
    } else if (words.size() >= 3 && words[0] == "fit") {
      shmlab::accuracy::fit_and_print(words[1], words[2], {words.begin() + 3, words.end()});
    } else {
      throw shmlab::UserError(
          "usage: ./dev accuracy FILE.csv, or ./dev fit FILE.csv MACHINE [BENCHMARK_LEFT_OUT...]");
    }
    return 0;
  });
}
