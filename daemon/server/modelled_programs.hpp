// A server and its tools as guests of the model, and the watch kept over them.
#pragma once

#include "client/server/programs.hpp"
#include "daemon/guest/guests.hpp"

namespace shmlab::sim {

class ModelledPrograms final : public Programs {
 public:
  // It gives up after this much of the host's time without progress.
  ModelledPrograms(Guests& guests, bool has_remote_drivers, Nanoseconds patience_cost)
      : guests_(guests), has_remote_drivers_(has_remote_drivers), patience_cost_(patience_cost) {}

  Id start(Invocation invocation, Kind kind) override;
  std::optional<int> status(Id program) override { return guests_.status(program); }
  void signal(Id program, int number) override { guests_.signal(program, number); }
  void pass_time() override;
  bool is_time_to_ask() override { return false; }  // watch() sees more than the server could say.

  // Whether it is the backend of one of pgbench's clients.
  bool is_client(const Guest& guest) const;
  void note_progress() { cost_at_progress_ = guests_.cost(), time_at_progress_ = guests_.now(); }
  // Throws a ServerFailure that says who waits for what, if nothing will ever get anywhere.
  void watch();

 private:
  bool matters(const Guest& guest) const;
  [[noreturn]] void declare_stuck(const std::string& why) const;

  Guests& guests_;
  bool has_remote_drivers_;
  Nanoseconds patience_cost_;
  std::vector<Kind> kinds_;
  uint32_t first_client_ = UINT32_MAX;  // Idle connections are made before it.
  Nanoseconds cost_at_progress_ = 0;
  Nanoseconds time_at_progress_ = 0;
};

}  // namespace shmlab::sim
