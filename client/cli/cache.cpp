// The cache command.
#include "client/server/cache.hpp"

#include "client/cli/commands.hpp"
#include "client/cli/output.hpp"
#include "client/report/figures.hpp"
#include "config/base/text.hpp"

namespace shmlab {

int cache_command(const Arguments& arguments) {
  const std::string action = arguments.words.empty() ? "list" : lower_case(arguments.words.front());
  if (action != "list" && action != "clear") {
    throw UserError("unknown action '{}' (actions: list, clear)", action);
  }
  Cache cache;
  if (action == "clear") {
    if (const size_t kept = cache.clear(); kept > 0) {
      warn(fmt::format("{} entries are in use, and were kept", kept));
    }
  }
  Table table = {{{"size"}, {"days unused"}, {"entry", Column::text}}};
  uint64_t total = 0;
  for (const Cache::Entry& entry : cache.entries()) {
    const auto unused = fs::file_time_type::clock::now() - entry.used_at;
    table.rows.push_back({show_size(static_cast<double>(entry.bytes)),
                          std::to_string(unused / std::chrono::days(1)), printable(entry.about)});
    total += entry.bytes;
  }
  Document document;
  if (!table.rows.empty()) document.table(std::move(table));
  document.paragraph(fmt::format("{} holds {}; SHMLAB_CACHE_LIMIT is {}.", cache.root().string(),
                                 show_size(static_cast<double>(total)),
                                 spell_size(static_cast<int64_t>(cache.limit_bytes()))));
  return print(as_text(document, wants_colour())), 0;
}

}  // namespace shmlab
