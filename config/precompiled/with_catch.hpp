// Precompiled for the tests.
#include <nlohmann/json.hpp>

#include "config/precompiled/standard.hpp"
#include "tests/support/catch.hpp"
