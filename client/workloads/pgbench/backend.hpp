// pgbench's built-in scripts with prepared statements, reduced to what they do in shared memory.
// docs/pgbench.md lists the steps, and what is left out.
#pragma once

#include <deque>

#include "client/workloads/pgbench/database.hpp"
#include "shm/buffers/user.hpp"

namespace shmlab {

class Backend {
 public:
  // `speed` is the ratio of its CPU times to the real server's.
  Backend(const Database& database, BufferUser& user, const Process& process, double speed);

  // The account may be one beyond the last.
  void select_only(uint64_t account);
  // One account for each savepoint, and one for the script itself. It reorders them.
  void tpcb_like(std::span<uint64_t> accounts);

 private:
  class UsedPage;

  // How the CPU time of a script is spread.
  struct Timing {
    double step_ns = 0;    // The backend's, for each statement, snapshot and page.
    double driver_ns = 0;  // For each statement.

    Timing(const ScriptCost& cost, double speed, double statements, double other_steps)
        : step_ns(speed * static_cast<double>(cost.backend) / (statements + other_steps)),
          driver_ns(speed * static_cast<double>(cost.driver) / statements) {}
  };

  static double update_steps(const IndexedTable& table);
  double account_update_steps() const;
  double tpcb_steps() const;
  void work(double steps);
  void begin_statement();
  void bind(Relation table, std::optional<Relation> index, LockMode mode);
  void drop_snapshot();

  void lock_page(BufferId buffer, PageTag tag, Mode mode);
  void look_at(PageTag tag);
  void change(PageTag tag, uint32_t record_bytes);
  void descend(const IndexedTable& table, uint64_t row);
  Rows::Version read_row(UsedPage& page, const IndexedTable& table, uint64_t row);
  void select(const IndexedTable& table, uint64_t row);
  void update_account(uint64_t account);
  void update_hot_row(const IndexedTable& table, uint64_t row);
  void scan_and_update(const IndexedTable& table, uint64_t row);
  void replace_row(UsedPage& page, const IndexedTable& table, uint64_t row, Rows::Version version,
                   uint32_t record_bytes);
  Xid take_earlier_writer();
  void prune(UsedPage& page, Xid last_writer);
  void move_row(const IndexedTable& table, uint64_t row);
  void insert_history();

  const Database& db_;
  BufferUser& user_;
  Client& client_;
  Transaction transaction_;
  uint32_t index_;
  double relation_ns_;
  Timing select_timing_;
  Timing tpcb_timing_;
  Timing savepoint_timing_;
  const Timing* timing_ = nullptr;
  bool has_snapshot_ = false;
  std::deque<Xid> writers_;  // Of its latest updates of accounts.
  uint64_t history_rows_ = 0;
  uint32_t history_page_ = 0;
};

}  // namespace shmlab
