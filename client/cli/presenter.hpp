// What the flags say about showing a result. They are checked before anything is measured.
#pragma once

#include "client/cli/output.hpp"
#include "client/experiment/plan.hpp"
#include "client/report/formats.hpp"
#include "config/settings/flags.hpp"

namespace shmlab {

class Presenter {
 public:
  explicit Presenter(const Arguments& arguments);

  void protect_input(const std::string& path) const;

  // These refuse a metric that no point can have.
  void check_metrics(const Scenario& scenario, const std::vector<PlannedPoint>& plan) const;
  void check_metrics(const Result& result) const;

  // Also gives it verdicts, unless it was saved with some that still stand.
  void apply_choices(Result& result) const;

  // Gives the exit status. No destination is given up because another has failed.
  int present(const Result& result) const;

 private:
  struct Destination {
    const Format& format;
    OutputFile file;
  };

  using Request = std::pair<const Setting*, std::string>;  // A flag, and a metric that it names.

  std::vector<Request> requests() const;
  bool is_table() const { return &format_ == &format_named(""); }
  bool is_read_at_once()
      const;  // Otherwise, what affects the exit status goes to standard error too.
  int report_failures(const Result& result) const;

  const Arguments& arguments_;
  const Format& format_;
  std::vector<Destination> files_;
};

}  // namespace shmlab
