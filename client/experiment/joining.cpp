#include "client/experiment/joining.hpp"

#include <deque>

#include "client/experiment/saved.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

// The entry's place in the list, which gains it if need be.
template <typename T>
size_t place_in(std::vector<T>& list, const T& entry) {
  const auto place = static_cast<size_t>(std::ranges::find(list, entry) - list.begin());
  if (place == list.size()) list.push_back(entry);
  return place;
}

std::string warning_about(const std::vector<std::string>& missing_shards) {
  return fmt::format("missing shard{} {}", missing_shards.size() > 1 ? "s" : "",
                     join(missing_shards));
}

// The points of one command: a whole result, or the shards of one.
struct Batch {
  std::optional<Result::Shards> shards = {};
  std::vector<Point> points = {};
};

// Experiments that look alike are the same one only if they have the same place in their file.
struct ExperimentKey {
  size_t scenario;
  size_t place;
  ExperimentInfo info;

  bool operator==(const ExperimentKey&) const = default;
};

class Joiner {
 public:
  void add(Result part, const std::string& path) {
    const bool is_first = whole_.hosts.empty();
    if (is_first) whole_.hosts.push_back(part.host);
    whole_.verdicts = is_first ? part.verdicts : std::nullopt;
    const size_t scenario = place_in(scenarios_, part.scenario);
    for (const std::string& command : part.commands) place_in(whole_.commands, command);
    std::erase(part.warnings, warning_about(part.missing_shards));  // They may have come since.
    for (const std::string& warning : part.warnings) place_in(whole_.warnings, warning);
    for (const auto& [name, workload] : part.workloads) {
      whole_.workloads.try_emplace(name, workload).first->second.declare(workload.metrics);
    }
    std::vector<size_t> experiments;
    for (const ExperimentInfo& info : part.experiments) {
      experiments.push_back(place_in(experiments_, {scenario, experiments.size(), info}));
    }
    Batch& batch = part.shard ? batch_for(*part.shard, path) : batches_.emplace_back();
    for (Point& point : part.points) {
      if (point.experiment) point.experiment = experiments[*point.experiment];
      point.host = point.engine == Engine::native
                       ? std::optional(place_in(whole_.hosts, part.host_of(point)))
                       : std::nullopt;
      batch.points.push_back(std::move(point));
    }
  }

  Result finish() && {
    whole_.host = whole_.hosts.front();
    if (whole_.hosts.size() == 1) whole_.hosts.clear();
    if (scenarios_.size() == 1) whole_.scenario = scenarios_.front();
    for (const ExperimentKey& key : experiments_) whole_.experiments.push_back(key.info);
    uint64_t runs_before = 0;
    for (Batch& batch : batches_) {
      if (batch.shards) finish_shards(*batch.shards, batch.points);
      uint64_t last = 0;
      for (Point& point : batch.points) {
        const uint64_t own = point.run.value_or(1);
        last = std::max(last, own);
        if (batches_.size() > 1) point.run = runs_before + own;
        if (whole_.hosts.empty()) point.host.reset();
        whole_.points.push_back(std::move(point));
      }
      runs_before += last;
    }
    if (!whole_.missing_shards.empty())
      whole_.warnings.push_back(warning_about(whole_.missing_shards));
    return std::move(whole_);
  }

 private:
  Batch& batch_for(const Result::Shards& shards, const std::string& path) {
    for (Batch& batch : batches_) {
      if (!batch.shards || batch.shards->of != shards.of || batch.shards->count != shards.count)
        continue;
      std::vector<uint64_t>& numbers = batch.shards->numbers;
      for (const uint64_t number : shards.numbers) {
        if (const size_t before = numbers.size(); place_in(numbers, number) < before) {
          throw UserError("{}: shard {}/{} is given twice", path, number, shards.count);
        }
      }
      return batch;
    }
    return batches_.emplace_back(Batch{shards});
  }

  void finish_shards(Result::Shards& shards, std::vector<Point>& points) {
    std::ranges::stable_sort(points, {}, &Point::position);
    std::ranges::sort(shards.numbers);
    for (uint64_t number = 1; number <= shards.count; ++number) {
      if (std::ranges::binary_search(shards.numbers, number)) continue;
      whole_.missing_shards.push_back(fmt::format("{}/{}", number, shards.count));
    }
    if (!whole_.missing_shards.empty() && batches_.size() == 1) whole_.shard = shards;
  }

  Result whole_;
  std::deque<Batch> batches_;
  std::vector<std::optional<ScenarioInfo>> scenarios_;
  std::vector<ExperimentKey> experiments_;
};

}  // namespace

Result join_results(const std::vector<std::string>& paths) {
  Joiner joiner;
  for (const std::string& path : paths) {
    for (Result& part : read_results(path)) joiner.add(std::move(part), path);
  }
  return std::move(joiner).finish();
}

}  // namespace shmlab
