#include "client/experiment/plan.hpp"

#include <algorithm>
#include <charconv>
#include <deque>
#include <map>
#include <set>

#include "config/base/errors.hpp"
#include "config/base/limits.hpp"
#include "config/base/text.hpp"
#include "config/settings/assignments.hpp"
#include "config/settings/flags.hpp"
#include "config/settings/inapplicable.hpp"

namespace shmlab {
namespace {

using Axes = std::vector<const Axis*>;

bool takes(const WorkloadSpec& workload, Engine engine, std::string_view name) {
  return is_among(settings_of(workload, engine), setting_named(name));
}

bool chooses_engine(const Axis& axis) { return axis.name == setting::machine.name; }

// The checker needs tiny sizes, so of an experiment it keeps only what chooses the code to run.
bool kept_for_checking(const Axis& axis, const WorkloadSpec& workload) {
  const Type type = setting_named(axis.name).type;
  return type == Type::strategy || type == Type::choice || type == Type::flag ||
         !takes(workload, Engine::native, axis.name);
}

bool is_native_only(const Given& entry) {
  return std::ranges::any_of(all_strategies(), [&](const Strategy& strategy) {
    return strategy.native_only && strategy.setting == entry.name && strategy.name == entry.text;
  });
}

class Planner {
 public:
  Planner(const Scenario& scenario, const std::vector<Given>& flags, bool checking,
          const Resolver& resolver)
      : scenario_(scenario), checking_(checking), resolver_(resolver) {
    std::map<std::string, std::vector<std::string>> texts_by_flag;  // Some may be repeated.
    for (const Given& flag : flags) {
      const Setting& setting = setting_named(flag.name);
      if (setting.scope == Scope::command) continue;
      std::vector<std::string>& texts = texts_by_flag[flag.name];
      for (const std::string& text : split_list(setting, flag.text)) texts.push_back(text);
      const auto earlier = std::ranges::find(flags_, flag.name, &Axis::name);
      (earlier != flags_.end() ? *earlier : flags_.emplace_back()) =
          make_axis(flag.name, texts, "");
      if (lower_case(flag.text) == "all") open_ended_.insert(flag.name);
    }
  }

  std::vector<PlannedPoint> plan() {
    std::vector<Block> blocks;
    for (size_t number = 0; number < scenario_.experiments.size(); ++number) {
      for (const ScenarioStep& step : scenario_.experiments[number].steps)
        add_blocks(blocks, number, step);
    }
    for (const Block& block : blocks) expand(block);
    if (points_.empty()) throw UserError("{} has nothing to run on this engine", scenario_.name);
    for (const Axis& flag : flags_) {
      if (!effective_.contains(flag.name)) refuse_idle_flag(flag.name);
    }
    return std::move(points_);
  }

 private:
  // The cross product of one step on one engine.
  struct Block {
    size_t experiment;
    const ScenarioStep* step;
    Engine engine;
    Axes axes;
  };

  // A server's settings are overridden name by name.
  void override_with(Axes& axes, const Axis& axis) {
    const Axis* added = &axis;
    if (const auto old = std::ranges::find(axes, axis.name, &Axis::name); old != axes.end()) {
      if (setting_named(axis.name).type == Type::assignments) {
        overlaid_.emplace_back(axis).values = assignments_overlaid((*old)->values, axis.values);
        added = &overlaid_.back();
      }
      axes.erase(old);
    }
    axes.push_back(added);
  }

  Axes axes_for(const Experiment& experiment, const ScenarioStep& step, Engine engine) {
    Axes axes;
    for (const std::vector<Axis>* layer : {&experiment.axes, &step.axes}) {
      for (const Axis& axis : *layer) {
        const bool too_large =
            checking_ && !scenario_.flat && !kept_for_checking(axis, workload_named(step.workload));
        if (!axis.engine && !too_large) override_with(axes, axis);
      }
      for (const Axis& axis : *layer) {
        if (axis.engine == engine) override_with(axes, axis);
      }
    }
    for (const Axis& flag : flags_) override_with(axes, flag);
    return axes;
  }

  // Counts the points before any is made, so that an absurd product is refused at once.
  void add_blocks(std::vector<Block>& blocks, size_t number, const ScenarioStep& step) {
    const Experiment& experiment = scenario_.experiments[number];
    for (const Engine engine : experiment.engines) {
      if (checking_ != (engine == Engine::checker)) continue;
      Block block = {number, &step, engine, axes_for(experiment, step, engine)};
      double size = 1;
      double share = engine == Engine::model ? 0 : 1;
      for (const Axis* axis : block.axes) {
        const auto count = static_cast<double>(axis->values.size());
        size *= count;
        if (!chooses_engine(*axis) || checking_) continue;
        const auto on_engine = [&](const std::string& text) {
          return engine_for_machine(text) == engine;
        };
        share = static_cast<double>(std::ranges::count_if(axis->values, on_engine)) / count;
      }
      if (share == 0) continue;
      total_ += size * share;
      if (total_ > points_max + 0.5) {
        throw UserError("the lists make more points than the limit of {}", points_max);
      }
      blocks.push_back(std::move(block));
    }
  }

  void expand(const Block& block) {
    std::vector<size_t> choice(block.axes.size());
    for (size_t carry = 1; carry != 0;) {
      add_point(block, choice);
      for (carry = choice.size(); carry != 0; --carry) {
        if (++choice[carry - 1] < block.axes[carry - 1]->values.size()) break;
        choice[carry - 1] = 0;
      }
    }
  }

  void add_point(const Block& block, const std::vector<size_t>& choice) {
    std::vector<Given> given;
    for (size_t i = 0; i < choice.size(); ++i) {
      const Axis& axis = *block.axes[i];
      // With an origin, a flag is passed over where it has no effect, as a file's key is.
      given.push_back({axis.name, axis.values[choice[i]], "the command line"});
      if (chooses_engine(axis) && !checking_ && engine_for_machine(given[i].text) != block.engine)
        return;
      const bool asked_by_name = axis.origin.empty() && !open_ended_.contains(axis.name);
      const bool optional = !asked_by_name && (!scenario_.flat || axis.values.size() > 1);
      if (optional && block.engine != Engine::native && is_native_only(given[i])) return;
    }
    Settings settings;
    try {
      settings = resolver_(workload_named(block.step->workload), given);
    } catch (const Inapplicable& error) {
      if (open_ended_.contains(error.setting)) return;
      throw;
    }
    if (points_.empty()) first_given_ = given;

    Conditions listed;
    std::vector<std::string> sizes;
    for (size_t i = 0; i < choice.size(); ++i) {
      const Axis& axis = *block.axes[i];
      const Setting& setting = setting_named(axis.name);
      if (settings.has(setting)) {
        effective_.insert(axis.name);
        if (axis.given_as_size) sizes.push_back(axis.name);
      } else if (choice[i] > 0 &&
                 (is_strategy(setting) || !takes(settings.workload(), block.engine, axis.name))) {
        return;  // It would only repeat the point of the first value.
      }
      if (axis.values.size() > 1 && !is_strategy(setting)) listed[axis.name] = given[i].text;
    }
    if (checking_ && !scenario_.flat && !checked_.insert(settings.spelt()).second) return;
    GroupPlanner::Place group = groups_.add(points_.size(), block.experiment, settings, listed);
    std::string label = label_of(block, settings);
    points_.push_back({std::move(settings), block.experiment, block.step, label, std::move(group),
                       std::move(sizes)});
  }

  // A label must not claim what a flag has undone: any setting of its own, or the experiment's
  // strategy that other steps vary.
  std::string label_of(const Block& block, const Settings& settings) const {
    const SettingList of_trials = {&setting::duration, &setting::ops, &setting::warmup,
                                   &setting::repeat, &setting::seed};
    const Experiment& experiment = scenario_.experiments[block.experiment];
    const auto axis_in = [&](const std::vector<Axis>& axes, const std::string& name) {
      const auto found = std::find_if(axes.rbegin(), axes.rend(), [&](const Axis& axis) {
        return axis.name == name && axis.engine.value_or(block.engine) == block.engine;
      });
      return found == axes.rend() ? nullptr : &*found;
    };
    std::string label = block.step->label;
    for (const Axis& flag : flags_) {
      const Setting& setting = setting_named(flag.name);
      if (!settings.has(setting) || is_among(of_trials, setting)) continue;
      const Axis* claimed = axis_in(block.step->axes, flag.name);
      const auto varies_it = [&](const ScenarioStep& step) {
        return axis_in(step.axes, flag.name) != nullptr;
      };
      if (claimed == nullptr && is_strategy(setting) &&
          std::ranges::any_of(experiment.steps, varies_it))
        claimed = axis_in(experiment.axes, flag.name);
      const Value value = settings.value(setting);
      if (claimed == nullptr || std::ranges::count(claimed->values, value.text) != 0) continue;
      label +=
          fmt::format(", but {} {}", flag.name,
                      flag.given_as_size ? spell_size(value.integer * page_bytes) : value.text);
    }
    return label;
  }

  // Without its origin, resolving refuses the flag and says why.
  [[noreturn]] void refuse_idle_flag(const std::string& name) {
    std::ranges::find(first_given_, name, &Given::name)->origin.clear();
    resolver_(points_.front().settings.workload(), first_given_);
    throw UserError("--{} has no effect here", name);
  }

  const Scenario& scenario_;
  bool checking_;
  const Resolver& resolver_;
  std::vector<Axis> flags_;
  std::deque<Axis> overlaid_;
  std::set<std::string> open_ended_;  // Flags given as "all".
  std::set<std::string> effective_;
  std::set<std::string> checked_;
  GroupPlanner groups_;
  std::vector<Given> first_given_;
  double total_ = 0;
  std::vector<PlannedPoint> points_;
};

}  // namespace

std::vector<PlannedPoint> plan_points(const Scenario& scenario, const std::vector<Given>& flags,
                                      bool checking, const Resolver& resolver) {
  return Planner(scenario, flags, checking, resolver).plan();
}

Shard Shard::parse(const std::string& text) {
  if (text.empty()) return {};
  Shard shard = {0, 0};
  const char* const end = text.data() + text.size();
  const char* at = std::from_chars(text.data(), end, shard.number).ptr;
  if (at != end && *at == '/') at = std::from_chars(at + 1, end, shard.count).ptr;
  if (at != end || shard.number < 1 || shard.number > shard.count || shard.count > points_max) {
    throw UserError("--shard: '{}' is not I/N, with I from 1 to N and N at most {}", text,
                    points_max);
  }
  return shard;
}

// A native group stays together, because only trials interleaved on one host can be compared.
std::vector<size_t> Shard::share_of(const std::vector<PlannedPoint>& points) const {
  std::vector<size_t> owners;
  std::vector<size_t> share;
  size_t dealt = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    const bool follows =
        points[i].settings.engine() == Engine::native && points[i].group.baseline != i;
    owners.push_back(follows ? owners[points[i].group.baseline] : dealt++ % count + 1);
    if (owners.back() == number) share.push_back(i);
  }
  return share;
}

}  // namespace shmlab
