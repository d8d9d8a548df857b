// Precompiled for the tests.
#include <catch2/catch.hpp>

#include "config/precompiled/with_json.hpp"
