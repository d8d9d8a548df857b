// Published curves, the model's predictions for them, and the errors.
#pragma once

#include "tests/accuracy/sim/rig.hpp"

namespace shmlab::accuracy {

using Prediction = std::optional<double>;  // In the point's own unit.

std::vector<Point> read_points(const std::string& path);
std::string to_csv(const std::vector<Point>& points, const std::vector<Prediction>& predictions);

// Runs them on all the host's CPUs. `machines` has one entry for each point.
std::vector<Prediction> predict(const std::vector<Point>& points,
                                const std::vector<const Machine*>& machines, Effort effort);

// What a fit can leave out: the benchmark, or for folly, whose variants are algorithms, the
// variant.
const std::string& algorithm_of(const Point& point);
bool is_held_out(const Point& point, const Machine& machine);
bool is_contended(const Point& point);
std::string curve_of(const Point& point);

// Of predictions against measurements, as a share of the measurement.
class Errors {
 public:
  void add(double predicted, double measured);
  size_t count() const { return errors_.size(); }
  double median() const;
  double worst_tenth() const;  // One point in ten is off by more.
  double bias() const;         // The median with signs kept.

 private:
  std::vector<double> errors_;
};

// The errors of each curve, of each machine and of all.
std::string error_report(const std::vector<Point>& points,
                         const std::vector<const Machine*>& machines,
                         const std::vector<Prediction>& predictions);

// Adjusts the machine's parameters to those of its points that it does not hold out, and notes the
// errors in it.
Machine fit(Machine machine, const std::vector<Point>& points);

}  // namespace shmlab::accuracy
