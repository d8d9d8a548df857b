#include "daemon/checker/reduction.hpp"

#include "daemon/checker/choosers.hpp"

namespace shmlab::checker {
namespace {

using Use = Footprint::Use;

template <typename Depths>
void join(Depths& own, const Depths& other) {
  Depths joined;
  for (size_t agent = 0; agent < own.size(); ++agent) {
    joined[agent] = std::max(own[agent], other[agent]);
  }
  own = joined;
}

int16_t mark_of(size_t depth) { return static_cast<int16_t>(depth + 1); }

}  // namespace

Reduction::Reduction(Stepper& stepper, const Plan& plan)
    : stepper_(stepper), plan_(plan), random_(plan.shuffle) {}

// The walk.

void Reduction::begin(bool skims) {
  depth_ = choice_count_ = 0;
  skims_ = skims;
  is_recording_ = true;
}

void Reduction::end() {
  if (is_recording_) finish_turn();
  needs_caution_ |= plan_.finished != nullptr && !stepper_.state_keys_were_exact();
}

bool Reduction::next_part() {
  if (path_.size() > root_count_) choices_.resize(path_[root_count_].first_choice);
  path_.resize(root_count_);
  const bool has_next = advance(0);
  root_count_ = path_.size();
  return has_next;
}

bool Reduction::advance(size_t depth_min) {
  for (; path_.size() > depth_min; path_.pop_back()) {
    Node& node = path_.back();
    known_count_ = path_.size() - 1;
    if (advance_choices(node)) return true;
    node.tried |= only(node.agent);
    const AgentSet left = node.to_try & ~node.tried & ~node.asleep;
    if (left == 0 && plan_.finished != nullptr && !needs_caution_)
      plan_.finished->insert(node.state);
    if (left == 0) continue;
    node.agent = first_of(left);
    tried_footprints_[known_count_][node.agent] = {};
    return true;
  }
  return false;
}

bool Reduction::advance_choices(const Node& node) {
  for (; choices_.size() > node.first_choice; choices_.pop_back()) {
    uint32_t& left = choices_.back().left;
    left &= left - 1;
    if (left != 0) return true;
  }
  return false;
}

ThreadId Reduction::pick(const Turn& turn) {
  if (depth_ <= known_count_ && depth_ < path_.size()) return path_[depth_++].agent;
  if (!is_recording_) return turn.usual;
  finish_turn();
  is_recording_ =
      !stepper_.is_redundant() && (plan_.finished != nullptr ? push_state(turn) : push_node(turn));
  return is_recording_ ? path_[depth_++].agent : turn.usual;
}

// Gives false if there is nothing to try.
bool Reduction::push_node(const Turn& turn) {
  Node node = {.ready = turn.candidates,
               .steps_before = stepper_.step_count(),
               .first_choice = static_cast<uint32_t>(choices_.size()),
               .part_count = 1};
  if (!path_.empty()) inherit(node, path_.back());
  const AgentSet awake = node.ready & ~node.asleep;
  const bool is_root = node.part_count < plan_.part_count;
  if (awake == 0 || (skims_ && !is_root)) return false;
  node.agent = (awake & only(turn.usual)) != 0 ? turn.usual : first_of(awake);
  node.to_try = only(node.agent);
  if (tried_footprints_.size() == path_.size()) tried_footprints_.emplace_back();
  tried_footprints_[path_.size()][node.agent] = {};
  path_.push_back(node);
  if (is_root) root_count_ = path_.size();
  return true;
}

bool Reduction::push_state(const Turn& turn) {
  const StateKey state = stepper_.state_key(turn.candidates);
  if (plan_.finished->contains(state)) return false;
  const Agent agent = plan_.shuffle == 0 ? turn.usual : any_of(turn.candidates, random_);
  if (tried_footprints_.size() == path_.size()) tried_footprints_.emplace_back();
  path_.push_back({.state = state,
                   .agent = agent,
                   .to_try = turn.candidates,
                   .first_choice = static_cast<uint32_t>(choices_.size())});
  return true;
}

void Reduction::inherit(Node& child, const Node& parent) const {
  child.tried_at = parent.tried_at;
  for (AgentSet rest = parent.tried; rest != 0; rest &= rest - 1) {
    child.tried_at[first_of(rest)] = mark_of(path_.size() - 1);
  }
  child.tried_at[parent.agent] = 0;
  for (AgentSet rest = parent.asleep | parent.tried; rest != 0; rest &= rest - 1) {
    const Agent agent = first_of(rest);
    const Footprint& coming = tried_footprints_[child.tried_at[agent] - 1][agent];
    if (!conflict(coming, parent.footprint)) child.asleep |= only(agent);
    if (coming.touches_all) child.tried_at[agent] = 0;
  }
  if (parent.footprint.touches_all) child.tried_at = {};

  child.part_count = parent.part_count;
  if (child.part_count >= plan_.part_count) return;
  child.part_count *= std::popcount(parent.to_try & ~parent.asleep);
  for (size_t index = parent.first_choice; index < choices_.size(); ++index) {
    child.part_count =
        std::min(child.part_count * std::popcount(choices_[index].all), plan_.part_count);
  }
}

// Decisions within a turn.

uint32_t Reduction::choose(uint32_t answers) {
  if (choice_count_ == choices_.size()) choices_.push_back({answers, answers});
  return std::countr_zero(choices_[choice_count_++].left);
}

ThreadId Reduction::pick_sleeper(const Turn& turn) {
  return is_recording_ ? static_cast<ThreadId>(choose(turn.candidates)) : turn.usual;
}

uint32_t Reduction::answer(const Point& /*point*/, Question question, uint32_t count) {
  if (!is_recording_) return 0;
  const bool looks = question == Question::staleness && stepper_.footprint().use == Use::look;
  return choose(looks ? unseen_stores(count) : (1U << count) - 1);
}

// A look that a store has woken has already been tried with all the older stores.
uint32_t Reduction::unseen_stores(uint32_t count) const {
  const Node& node = path_[depth_ - 1];
  if (node.tried_at[node.agent] == 0) return (1U << count) - 1;
  const uint32_t steps_then = path_[node.tried_at[node.agent] - 1].steps_before;
  uint32_t answers = 0;
  for (uint32_t answer = 0; answer < count; ++answer) {
    if (stepper_.memory().last_load().visible_steps[answer] > steps_then) answers |= 1U << answer;
  }
  return answers != 0 ? answers : 1;
}

// Races.

void Reduction::finish_turn() {
  if (depth_ == 0 || plan_.finished != nullptr) return;
  const size_t depth = depth_ - 1;
  Node& node = path_[depth];
  node.footprint = stepper_.footprint();
  const Footprint& footprint = node.footprint;

  // A sleeper stands for all the answers within its turn. They differ only in what follows the
  // access.
  Footprint& tried = tried_footprints_[depth][node.agent];
  const Footprint before = std::exchange(tried, footprint);
  tried.use = std::max(tried.use, before.use);
  tried.touches_all |= before.touches_all;

  // A turn that touches all may also take away the turns of store buffers.
  const bool is_root = depth < root_count_;
  if (footprint.touches_all || (is_root && (plan_.cautious || !footprint.is_private()))) {
    node.to_try = node.ready;
  }
  needs_caution_ |= !plan_.cautious && footprint.touches_all && root_count_ > 0;
  find_races(depth);
}

// What happens before a turn in every schedule that has it.
Reduction::Depths Reduction::forced_past(size_t depth) const {
  const Node& node = path_[depth];
  Depths past = {};
  AgentSet unmet = only(node.agent) | node.footprint.follows;
  if (stepper_.memory().has_no_buffers()) unmet &= only(first_buffer) - 1;
  uint32_t after_step = node.footprint.after_step;
  for (size_t at = depth; at-- > 0 && (unmet != 0 || after_step != 0);) {
    const Node& earlier = path_[at];
    const bool has_step = earlier.steps_before < after_step;
    const AgentSet released = earlier.footprint.releases & only(node.agent);
    if (has_step || (unmet & (only(earlier.agent) | released)) != 0) join(past, earlier.past);
    unmet &= ~only(earlier.agent);
    if (has_step) after_step = 0;
  }
  past[node.agent] = mark_of(depth);
  return past;
}

void Reduction::find_races(size_t depth) {
  Node& node = path_[depth];
  node.past = forced_past(depth);
  if (node.footprint.is_private() && !has_touched_all_) return;
  has_touched_all_ |= node.footprint.touches_all;
  for (size_t at = depth; at-- > 0;) {
    const Node& earlier = path_[at];
    if (node.past[earlier.agent] >= mark_of(at)) continue;
    if (!conflict(earlier.footprint, node.footprint)) continue;
    if (at >= root_count_) reverse(at, depth);
    // A look does not have to precede a store in order to miss it.
    if (earlier.footprint.use != Use::look || conflict(node.footprint, earlier.footprint)) {
      join(node.past, earlier.past);
    }
  }
}

// Takes the turns since `earlier` that do not depend on it, and then `later`. Some agent that could
// begin that sequence must be tried in place of `earlier`.
void Reduction::reverse(size_t earlier, size_t later) {
  Node& fork = path_[earlier];
  AgentSet seen = 0;
  AgentSet beginners = 0;
  for (size_t at = earlier + 1; at <= later; ++at) {
    const Node& node = path_[at];
    if ((seen & only(node.agent)) != 0 || node.past[fork.agent] >= mark_of(earlier)) continue;
    bool waits = false;
    for (AgentSet rest = seen; rest != 0; rest &= rest - 1) {
      waits |= node.past[first_of(rest)] > mark_of(earlier);
    }
    seen |= only(node.agent);
    if (!waits) beginners |= only(node.agent);
  }
  if ((beginners & (fork.to_try | fork.asleep)) != 0) return;
  beginners &= fork.ready;
  const AgentSet preferred = beginners & only(path_[later].agent);
  fork.to_try |=
      beginners == 0 ? fork.ready : only(first_of(preferred != 0 ? preferred : beginners));
}

}  // namespace shmlab::checker
