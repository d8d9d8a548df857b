#include <map>

#include "tests/accuracy/sim/curves.hpp"

namespace shmlab::accuracy {
namespace {

constexpr double real_difference = 1.3;

const char* kind_of(const Point& point) {
  return point.source == "atomic_queue" ? "queues" : "locks";
}

std::string table_of(std::string_view title, const std::map<std::string, Errors>& groups) {
  std::string text = fmt::format("{:<72} points  error   bias  worst tenth\n", title);
  for (const auto& [name, errors] : groups) {
    text += fmt::format("{:<72} {:6} {:5.1f}% {:+5.0f}% {:11.0f}%\n", name, errors.count(),
                        100 * errors.median(), 100 * errors.bias(), 100 * errors.worst_tenth());
  }
  return groups.empty() ? "" : text + "\n";
}

// Algorithms are compared on one machine, with the same waits and threads.
std::string ranking(const std::vector<Point>& points, const std::vector<Prediction>& predictions) {
  std::map<std::string, std::vector<size_t>> rivals;
  for (size_t index = 0; index < points.size(); ++index) {
    const Point& point = points[index];
    if (!point.value || !predictions[index] || !is_contended(point)) continue;
    rivals[fmt::format("{} {} {} {}", point.machine, point.variant, point.threads, point.unit)]
        .push_back(index);
  }
  size_t pairs = 0;
  size_t right = 0;
  for (const auto& [conditions, indexes] : rivals) {
    for (const size_t higher : indexes) {
      for (const size_t lower : indexes) {
        if (*points[higher].value < real_difference * *points[lower].value) continue;
        ++pairs;
        right += predictions[higher] > predictions[lower] ? 1 : 0;
      }
    }
  }
  if (pairs == 0) return "";
  return fmt::format("Of {} pairs of those that differ by {}x, {:.1f}% are ranked right.\n", pairs,
                     real_difference,
                     100.0 * static_cast<double>(right) / static_cast<double>(pairs));
}

}  // namespace

std::string error_report(const std::vector<Point>& points,
                         const std::vector<const Machine*>& machines,
                         const std::vector<Prediction>& predictions) {
  std::map<std::string, Errors> by_curve;
  std::map<std::string, Errors> by_machine;
  std::map<std::string, Errors> overall;
  for (size_t index = 0; index < points.size(); ++index) {
    const Point& point = points[index];
    if (!point.value || !predictions[index]) continue;
    const auto add_to = [&](Errors& errors) { errors.add(*predictions[index], *point.value); };
    const std::string use = is_held_out(point, *machines[index]) ? "left out" : "fitted";
    add_to(by_curve[fmt::format("{} ({})", curve_of(point), use)]);
    if (!is_contended(point)) continue;
    add_to(by_machine[fmt::format("{} ({})", point.machine, use)]);
    add_to(overall[fmt::format("{} ({})", kind_of(point), use)]);
    add_to(overall[fmt::format("all ({})", use)]);
  }
  return table_of("Median error by curve, all points", by_curve) +
         table_of("By machine, contended points", by_machine) +
         table_of("By kind of work, contended points", overall) + ranking(points, predictions);
}

}  // namespace shmlab::accuracy
