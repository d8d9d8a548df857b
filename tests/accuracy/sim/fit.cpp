// A pattern search over a machine's physical parameters, on short runs of a few points a curve.
#include <map>

#include "tests/accuracy/sim/curves.hpp"

namespace shmlab::accuracy {
namespace {

// `stiffness` is the price of moving a parameter from where it began, so that one which the curves
// say little about stays there. It is high for those that others have measured directly.
struct Free {
  double Machine::*member;
  double stiffness;
  bool is_chance = false;
};

constexpr Free free_parameters[] = {
    {&Machine::queued_share, 2},
    {&Machine::mixed_share, 8},
    {&Machine::reread_share, 1},
    {&Machine::keep_chance, 1, true},
    {&Machine::notice_share, 0.3},
    {&Machine::grace_ns, 0.3},
    {&Machine::near_chance, 0.5, true},
    {&Machine::handover_cluster_ns, 4},
    {&Machine::handover_die_ns, 2},
    {&Machine::handover_socket_ns, 2},
    {&Machine::handover_remote_ns, 4},
    {&Machine::atomic_ns, 4},
    {&Machine::cas_ns, 4},
    {&Machine::sibling_slowdown, 4},
    {&Machine::spinning_sibling_slowdown, 4},
    {&Machine::system_call_ns, 1},
    {&Machine::wake_call_ns, 2},
    {&Machine::wake_latency_ns, 1},
};
constexpr double price_of_stiffness = 0.02;

double position_of(const Machine& machine, const Free& free) {
  const double value = machine.*free.member;
  return free.is_chance ? std::log(value / (1 - value)) / 2 : std::log(value);
}

Machine moved(Machine machine, const Free& free, double step) {
  const double position = position_of(machine, free) + step / std::sqrt(free.stiffness);
  const MachineKey& key = *std::ranges::find(machine_keys(), free.member, &MachineKey::member);
  const double value = free.is_chance ? 1 / (1 + std::exp(-2 * position)) : std::exp(position);
  // Rounded as in the file, so that the errors are those of what is saved.
  machine.*free.member = std::stod(fmt::format("{:.3g}", std::clamp(value, key.min, key.max)));
  return machine;
}

// One thread, and then five counts spread evenly. Runs with more threads than CPUs are too long.
std::vector<Point> sample_of(const std::vector<Point>& points, const Machine& machine) {
  constexpr size_t counts = 5;
  std::map<std::string, std::vector<Point>> curves;
  for (const Point& point : points) {
    if (is_held_out(point, machine) || point.threads > machine.cpu_count()) continue;
    curves[curve_of(point)].push_back(point);
  }
  std::vector<Point> sample;
  for (auto& [name, curve] : curves) {
    std::ranges::sort(curve, {}, &Point::threads);
    sample.push_back(curve.front());
    for (size_t step = 0, last = 0; step < counts; ++step) {
      // Curves bend most at few threads.
      const double share = std::pow((static_cast<double>(step) + 0.8) / counts, 1.6);
      const size_t index = std::max<size_t>(last + 1, std::lround(share * (curve.size() - 1.0)));
      if (index < curve.size()) sample.push_back(curve[last = index]);
    }
  }
  return sample;
}

double loss_of(const Machine& machine, const Machine& start, const std::vector<Point>& sample) {
  const std::vector<Prediction> predictions =
      predict(sample, std::vector(sample.size(), &machine), Effort::fit);
  double loss = 0;
  for (size_t index = 0; index < sample.size(); ++index) {
    if (!predictions[index]) continue;
    // Grows ever more slowly, so that what the model cannot explain does not bend the rest.
    const double error = std::abs(std::log(*predictions[index] / *sample[index].value));
    loss += std::log1p(2 * error) / 2 / static_cast<double>(sample.size());
  }
  for (const Free& free : free_parameters) {
    if (machine.*free.member == start.*free.member) continue;
    const double distance = position_of(machine, free) - position_of(start, free);
    loss += price_of_stiffness * free.stiffness * distance * distance;
  }
  return loss;
}

Machine search(const Machine& start, const std::vector<Point>& sample) {
  Machine best = start;
  double least = loss_of(best, start, sample);
  std::vector<Free> matter;
  for (const Free& free : free_parameters) {
    const Machine probe = start.*free.member > 0 ? moved(start, free, 0.3) : start;
    if (loss_of(probe, probe, sample) != least) matter.push_back(free);
  }
  const auto improves = [&](const Free& free, double step) {
    const Machine candidate = moved(best, free, step);
    const double loss = loss_of(candidate, start, sample);
    if (loss >= least) return false;
    best = candidate;
    least = loss;
    return true;
  };
  for (const double size : {0.4, 0.25, 0.15, 0.08}) {
    for (const Free& free : matter) {
      const double step = improves(free, size) ? size : -size;
      while (improves(free, step)) continue;
    }
    fmt::print(stderr, "{}: loss {:.4f} at step {}\n", start.name, least, size);
  }
  return best;
}

}  // namespace

Machine fit(Machine machine, const std::vector<Point>& points) {
  machine = search(machine, sample_of(points, machine));
  std::vector<Point> contended = points;
  std::erase_if(contended, std::not_fn(is_contended));
  const std::vector<Prediction> predictions =
      predict(contended, std::vector<const Machine*>(contended.size(), &machine), Effort::report);
  Errors fitted;
  Errors held_out;
  for (size_t index = 0; index < contended.size(); ++index) {
    if (!predictions[index]) continue;
    (is_held_out(contended[index], machine) ? held_out : fitted)
        .add(*predictions[index], *contended[index].value);
  }
  if (fitted.count() == 0) throw UserError("the model can run none of the curves to fit");
  machine.basis = "fitted";
  machine.fitted_error_percent = 100 * fitted.median();
  machine.held_out_error_percent = 100 * held_out.median();
  return machine;
}

}  // namespace shmlab::accuracy
