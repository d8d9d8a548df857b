// A figure of a point or of one of its trials, named as --rank and --columns name it.
#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

class Quantity {
 public:
  // "throughput", "p99", "fairness", "cpu", a metric, or "A/B", where B may also be "op" or "s".
  // Its meaning is that which the point's workload declares, or else another of the result's.
  Quantity(std::string_view name, const Result& result, const Point& point);
  static Quantity throughput();
  static std::string canonical(std::string_view name);  // Neither case nor "-" for "_" matters.

  const std::string& name() const { return name_; }
  bool is_throughput() const { return top_.kind == Term::Kind::throughput && !bottom_; }
  Better better() const { return top_.metric.better; }
  Unit unit() const;
  std::string heading() const;

  std::optional<double> of(const Point& point) const;
  std::optional<double> of(const TrialReadings& trial) const;
  std::vector<double> samples_of(const Point& point) const;
  std::optional<Estimate> estimate(const Point& point) const;  // With its interval, if it has one.

  // Whether it names nothing that the result's workloads declare.
  bool is_unknown() const { return top_.is_unknown || (bottom_ && bottom_->is_unknown); }
  // The same, or its rate if it is a total and the point's window is no fixed length.
  Quantity comparable_in(const Result& result, const Point& point) const;

  static std::vector<std::string> names_in(const Result& result);

 private:
  struct Term {
    enum class Kind : uint8_t { metric, throughput, latency, fairness, seconds };

    Kind kind;
    Metric metric;
    std::optional<double> Latency::*level = nullptr;
    bool is_unknown = false;
  };

  static Term term_named(const std::string& name, const Result& result, const Point& point);
  bool is_cpu_share() const;
  std::optional<double> of(const Readings& readings, std::optional<double> rate,
                           double seconds) const;

  std::string name_;
  Term top_;
  std::optional<Term> bottom_;
};

}  // namespace shmlab
