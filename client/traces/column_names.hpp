// What a column holds, going by the name that people give it. Letter case, "_" and endings such as
// "id" or "number" make no difference.
#pragma once

#include <array>
#include <string_view>

namespace shmlab {

// As pg_buffercache and pg_walinspect have them, in BufferTag's order.
constexpr std::array<std::string_view, 5> tag_column_names = {
    "reltablespace", "reldatabase", "relfilenode", "relforknumber", "relblocknumber"};

bool names_a_page(std::string_view heading);
bool names_a_container(std::string_view heading);  // Each of which numbers its own pages.
bool names_a_size(std::string_view heading);
bool names_a_wal_position(std::string_view heading);

}  // namespace shmlab
