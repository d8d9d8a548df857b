// Precompiled for the code that handles JSON.
#include <nlohmann/json.hpp>

#include "config/precompiled/standard.hpp"
