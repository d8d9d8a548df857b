// Precompiled for the tests.
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "config/precompiled/standard.hpp"
