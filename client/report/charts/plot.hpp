// A result's main charts as a picture. gnuplot draws it.
#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

enum class Picture : uint8_t { svg, png };

void require_plotter(const std::string& path);  // Throws UserError if there is none.
std::string plot_of(const Result& result, Picture picture);

}  // namespace shmlab
