#include <fmt/format.h>

#include "client/cli/commands.hpp"
#include "client/cli/install/install.hpp"
#include "client/report/reference.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

// Left alone, roff would turn hyphens and quotes into characters that a shell does not know.
std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text) {
    line += c == '\\'   ? "\\e"
            : c == '-'  ? "\\-"
            : c == '\'' ? "\\(aq"
            : c == '\n' ? "\n\\&"
                        : std::string(1, c);
  }
  return line + "\n";
}

std::string as_roff(const Document& document) {
  std::string text;
  for (const Block& block : document.blocks) {
    const std::string line = roff_line(block.content.text);
    if (block.kind == Block::heading) {
      text += ".SS\n" + line;
    } else if (block.kind == Block::preformatted) {
      text += ".PP\n.EX\n" + line + ".EE\n";
    } else if (block.kind != Block::table) {
      text += ".PP\n" + line;
    }
    for (const std::vector<Cell>& row : block.cells.rows) {
      text += ".TP\n.B " + roff_line(trim(row.front().text)) + roff_line(row.back().text);
    }
  }
  return text;
}

Document listing(const std::vector<Entry>& entries) {
  Table table;
  for (const Entry& entry : entries) table.rows.push_back({entry.name, entry.summary});
  return {{{Block::table, "", std::move(table)}}};
}

std::string section(std::string_view name, const Document& document) {
  return fmt::format(".SH {}\n{}", name, as_roff(document));
}

std::string shmlab_sections() {
  Document options;
  options.paragraph(
      "Each setting is a flag and a key of scenario files. A list such as 1,2,8 tries each value. "
      "'shmlab run WORKLOAD --help' shows those that affect one workload.");
  add_flag_help(options, [](const Setting&) { return true; });
  const Document files = listing(
      {{"PREFIX/share/shmlab/studies", "the built-in studies, which 'shmlab list studies' names"},
       {"PREFIX/share/shmlab/wait-events", "the scenarios that 'shmlab list wait-events' names"},
       {"PREFIX/share/shmlab/machines", "the model's presets, which 'shmlab list machines' names"},
       {"PREFIX/libexec/shmlab/shmlab-sim", "the model and the checker"},
       {"PREFIX/share/doc/shmlab", "the manual"}});
  return section("DESCRIPTION", overview()) +
         section("WORKLOADS", listing(entries_of("workloads"))) + section("OPTIONS", options) +
         section("ENVIRONMENT", listing({{"NO_COLOR", "if set, nothing is coloured"}})) +
         section("FILES", files);
}

}  // namespace

std::string manual_page(std::string_view program) {
  const bool daemon = program == "shmlabd";
  return fmt::format(
      ".TH {} 1 \"\" \"shmlab {}\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n{}"
      ".SH SEE ALSO\n.BR {} (1)\n",
      daemon ? "SHMLABD" : "SHMLAB", SHMLAB_VERSION, program,
      daemon ? "own a shared-memory segment for shmlab's clients"
             : "measure, predict and check shared-memory contention",
      daemon ? section("DESCRIPTION", daemon_help()) : shmlab_sections(),
      daemon ? "shmlab" : "shmlabd");
}

}  // namespace shmlab
