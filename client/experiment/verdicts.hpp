// Which points are compared with which, and what the comparison says.
#pragma once

#include <string>

#include "client/report/metric.hpp"

namespace shmlab {

// The entry of `experiments` that a point belongs to, or an empty object.
const Json& experiment_of(const Json& result, const Json& point);

// A point's settings that are not strategies, as its group sees them.
Json grouping_settings(const Json& point);
// Equal for the points of one group.
std::string group_key(const Json& point);

bool has_failed(const Json& point);
Metric ranking_metric(const Json& result, const Json& point);

// {"metric", "ratio", "low", "high", "verdict"}. A ratio above 1 is always the better.
Json judge(const Metric& metric, const Json& point, const Json& baseline, bool interleaved);

// Sets `verdicts`. A point that failed is neither judged nor judged against.
void add_verdicts(Json& result);

}  // namespace shmlab
