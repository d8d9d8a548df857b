// Dynamic partial-order reduction with source sets and sleep sets (Abdulla, Aronis, Jonsson and
// Sagonas, 2014). It walks depth first through the schedules of a Stepper. Where two turns conflict
// and nothing else orders them, it also tries them the other way round; an agent that has been
// tried sleeps until a turn conflicts with its own.
//
// The walk can be cut into parts. Near the root it then tries every agent, so that no part needs
// to know what another found, and all who walk it number the parts alike.
//
// Given a set of finished states, it instead tries every agent everywhere, and turns back at any
// state in the set. The two ways do not mix: turning back would hide conflicts with later turns.
#pragma once

#include "daemon/checker/stepper.hpp"
#include "shm/core/random.hpp"

namespace shmlab::checker {

class Reduction final : public Chooser {
 public:
  struct Plan {
    bool cautious;  // Otherwise it takes a private turn near the root to commute with all others.
    uint32_t part_count = 1;  // Roughly.
    FinishedStates* finished = nullptr;
    uint64_t shuffle = 0;  // Walks that share finished states must go different ways.
  };

  Reduction(Stepper& stepper, const Plan& plan);

  // Around each schedule. One that only `skims` its part learns enough to go on to the next part.
  void begin(bool skims);
  void end();
  // Both give false if there is none.
  bool next_schedule_of_part() { return advance(root_count_); }
  bool next_part();
  // The walk has met something that only a cautious one covers, and so proves nothing.
  bool needs_caution() const { return needs_caution_; }

  ThreadId pick(const Turn& turn) override;
  ThreadId pick_sleeper(const Turn& turn) override;
  uint32_t answer(const Point& point, Question question, uint32_t count) override;

 private:
  // For each agent, a depth plus 1, or 0 for none.
  using Depths = std::array<int16_t, agents_max>;

  // A state on the path, and the turn that is being tried from it.
  struct Node {
    Footprint footprint;
    StateKey state;
    Agent agent;
    AgentSet ready;
    AgentSet to_try;
    AgentSet tried;
    AgentSet asleep;
    uint32_t steps_before;
    uint32_t first_choice;
    uint32_t part_count;  // If every path branched as much as the one that leads here.
    Depths past;          // Each agent's last turn that happens before this one.
    Depths tried_at;      // Where each agent's coming turn was last tried.
  };
  // A decision within a turn, as a set of answers.
  struct Choice {
    uint32_t all;
    uint32_t left;  // The lowest is being tried.
  };

  bool advance(size_t depth_min);
  bool advance_choices(const Node& node);
  bool push_node(const Turn& turn);
  bool push_state(const Turn& turn);
  void inherit(Node& child, const Node& parent) const;
  uint32_t choose(uint32_t answers);
  uint32_t unseen_stores(uint32_t count) const;
  void finish_turn();
  Depths forced_past(size_t depth) const;
  void find_races(size_t depth);
  void reverse(size_t earlier, size_t later);

  Stepper& stepper_;
  Plan plan_;
  Random random_;

  std::vector<Node> path_;
  std::vector<std::array<Footprint, agents_max>> tried_footprints_;  // By depth.
  std::vector<Choice> choices_;
  size_t root_count_ = 0;   // The nodes that all parts share.
  size_t known_count_ = 0;  // The turns that are as in the last schedule.

  size_t depth_ = 0;
  size_t choice_count_ = 0;
  bool skims_ = false;
  bool is_recording_ = false;  // Afterwards the schedule runs out by itself: unwinding costs more.
  bool needs_caution_ = false;
  bool has_touched_all_ = false;  // Until then, a private turn conflicts with none.
};

}  // namespace shmlab::checker
