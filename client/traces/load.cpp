#include "client/traces/load.hpp"

#include <array>

#include "client/traces/formats.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

// The format that a file's name declares, as in "P3.lis.zst".
std::string format_by_name(const std::string& path) {
  std::string name = lower_case(path);
  for (const std::string_view ending : {".gz", ".xz", ".zst", ".bin"}) {
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
  }
  return name.ends_with(".lis")             ? "lis"
         : name.ends_with(".oraclegeneral") ? "oracle-general"
                                            : "auto";
}

void refuse_column(const PageSources& sources, std::string_view format) {
  if (sources.column.empty() && sources.size_column.empty()) return;
  throw UserError("{} does not apply to {}, whose trace-format is {}",
                  sources.column.empty() ? "trace-size-column" : "trace-column", sources.trace,
                  format);
}

// The output of a program that watches a server.
struct ServerFormat {
  std::string_view name;
  bool (*looks_like)(TextInput&);
  void (*read)(TextInput&, BlockWriter&, Notes&);
  bool changes_only;
};
constexpr std::array<ServerFormat, 3> server_formats = {{
    {"waldump", looks_like_waldump, read_waldump, true},
    {"perf", looks_like_perf, read_perf, false},
    {"bpftrace", looks_like_bpftrace, read_bpftrace, false},
}};

TraceKind read_text(TextInput& input, std::string format, const PageSources& sources,
                    BlockWriter& block, Notes& notes) {
  for (const ServerFormat& each : server_formats) {
    if (format != each.name && (format != "auto" || !each.looks_like(input))) continue;
    refuse_column(sources, each.name);
    each.read(input, block, notes);
    return {.names_server_pages = true, .changes_only = each.changes_only};
  }
  const bool whole_lines = (format == "text" || format == "words") && sources.column.empty();
  CsvReader csv = whole_lines ? CsvReader(input, CsvReader::no_separator) : CsvReader(input);
  if (format == "auto" && sources.column.empty() && looks_like_lis(csv)) {
    notes.push_back(input.name() + " is read as an ARC trace: each line is a run of blocks");
    format = "lis";
  }
  if (format == "lis") {
    refuse_column(sources, format);
    read_lis(csv, block);
    return {};
  }
  return read_table(csv,
                    {.column = sources.column,
                     .size_column = sources.size_column,
                     .unit_bytes = sources.unit_bytes,
                     .whole_lines = whole_lines,
                     .words = format == "words"},
                    block, notes);
}

TraceKind read_trace(const PageSources& sources, BlockWriter& block, Notes& notes) {
  InputFile file(sources.trace);
  block.begin_trace(file.name());
  std::string format = sources.format == "auto" ? format_by_name(sources.trace) : sources.format;
  if (format == "auto" && looks_like_oracle_general(file)) format = "oracle-general";
  TraceKind kind;
  if (format == "oracle-general") {
    refuse_column(sources, format);
    read_oracle_general(file, block, notes);
  } else {
    TextInput input(file);
    kind = read_text(input, format, sources, block, notes);
    if (block.request_count() == 0) {
      throw input.error(std::max<uint64_t>(input.line_number() - 1, 1),
                        "the trace is empty: it ends without a request");
    }
  }
  if (kind.changes_only) {
    notes.push_back(file.name() +
                    ": WAL holds changed pages only, so this trace says nothing about reads");
  }
  block.end_trace();
  return kind;
}

void read_preload(const PageSources& sources, bool shares_pages, BlockWriter& block, Notes& notes) {
  InputFile file(sources.preload);
  TextInput input(file);
  // Where blanks separate, the row of an unused buffer is one field, and most rows may be such.
  const CsvReader detected(input);
  CsvReader csv =
      detected.separator() == CsvReader::no_separator ? CsvReader(input, ' ') : detected;
  const size_t repeats = block.preload(read_buffercache(
      csv, {.must_identify_pages = shares_pages, .buffers_max = sources.limits.preloaded}, notes));
  // The view reads one buffer at a time, so it can see a page both before and after it moves.
  if (repeats > 0) {
    notes.push_back(fmt::format("{}: rows that repeat an earlier row's page are left out: {}",
                                file.name(), repeats));
  }
  if (!sources.trace.empty() && !shares_pages) {
    notes.push_back(file.name() +
                    ": the trace does not name pages as the server does, so no request hits these");
  }
}

}  // namespace

PageInputFile load_page_input(const PageSources& sources) {
  if (sources.trace.empty() && sources.preload.empty()) return {};
  if (sources.trace == "-" && sources.preload == "-") {
    throw UserError("trace and preload cannot both be standard input");
  }
  BlockWriter block(sources.limits);
  Notes notes;
  TraceKind kind;
  std::optional<TraceFacts> facts;
  if (!sources.trace.empty()) {
    kind = read_trace(sources, block, notes);
    facts = {block.request_count(), block.page_count(), kind.changes_only};
  }
  if (!sources.preload.empty()) read_preload(sources, kind.names_server_pages, block, notes);
  return {block.seal(), std::move(notes), facts};
}

}  // namespace shmlab
