// A comparison of `buffers` or `policy` on a user's own file asks how many misses there would be,
// and not how fast the replay is.
#pragma once

#include "client/experiment/measure.hpp"
#include "client/experiment/quantity.hpp"

namespace shmlab {

// As plan_points(). If the plan is such a comparison, its points are marked, and by default have
// one client, one trial and `count-only`.
std::vector<PlannedPoint> plan_with_sizing(const Scenario& scenario,
                                           const std::vector<Given>& flags, bool checking,
                                           const Resolver& resolver);

// Whether only its counts matter, which other load cannot change.
bool ignores_the_host(const PlannedPoint& point);

void add_sizing(Point& point, const Measured& measured);

// Whether the point is marked, and `rank` has not since been set to something else than a count.
bool is_sized(const Result& result, const Point& point);
// Whether another trial would give the very same figure.
bool is_exact(const Quantity& quantity, const Point& point);
// Empty if the point's file can size a pool.
std::string why_it_cannot_size(const Sizing& sizing);

}  // namespace shmlab
