// Settings of another program, such as a server's. A user gives NAME=VALUE[,VALUE] for each name,
// and a point holds one value of each, spelt "a=1; b='x,y'".
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace shmlab {

using Assignments = std::map<std::string, std::string>;

Assignments parse_assignments(std::string_view text);  // Those of one point.
std::string spelt(const Assignments& assignments);

// Each of the older points with each of the newer, whose values win. None is given twice.
std::vector<std::string> assignments_overlaid(const std::vector<std::string>& older,
                                              const std::vector<std::string>& newer);

// The points that these lists make, with the first name changing slowest. A name that is given
// again gains more values.
std::vector<std::string> assignment_product(const std::vector<std::string>& lists);

}  // namespace shmlab
