// The files that every report carries inside it. embed.sh defines these at build time.
#pragma once

#include <string_view>

namespace shmlab::assets {

extern const std::string_view chart_library;  // Chart.js with its notice, or empty.
extern const std::string_view script;
extern const std::string_view style;

}  // namespace shmlab::assets
