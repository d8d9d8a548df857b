#include <nlohmann/json.hpp>

#include "client/cli/result.hpp"
#include "config/flags.hpp"

int main(int argc, char** argv) {
  using namespace shmlab;
  return run_program("shmlab", [&] {
    const Arguments arguments = parse_arguments(argc, argv);
    if (arguments.words.size() != 2) throw UserError("usage: shmlab run|compare|check WHAT");
    const bool checking = arguments.words[0] == "check";
    const Scenario scenario = load_scenario(arguments.words[1]);
    const auto plan = plan_points(scenario, arguments.flags, checking,
                                  [&](const WorkloadSpec& workload, const auto& given) {
                                    return resolve(workload, given, checking);
                                  });
    std::vector<Measured> measured;
    for (const size_t i : Shard{}.share_of(plan)) measured.push_back({&plan[i], i});
    const bool finished = measure(measured, nullptr);
    for (const Measured& point : measured) {
      if (!point.refusal.empty()) throw UserError("{}", point.refusal);
    }
    const Json result = make_result(scenario, plan, std::move(measured), {});
    fmt::print("{}\n", result.dump(2));
    int status = 0;
    for (const Json& point : result["points"]) {
      if (!point["violations"].empty() && !point.contains("wrong")) status = 1;
    }
    return finished ? status : 130;
  });
}
