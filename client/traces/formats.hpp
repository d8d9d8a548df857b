// One reader for each layout of docs/traces.md. Each throws a UserError at the first bad line.
#pragma once

#include <string>
#include <vector>

#include "client/traces/block_writer.hpp"
#include "config/files/csv.hpp"

namespace shmlab {

using Notes = std::vector<std::string>;

// What a reader learns of a trace, besides its requests.
struct TraceKind {
  bool names_server_pages = false;  // Its keys are BufferTags, as a snapshot's are.
  bool changes_only = false;
};

bool looks_like_oracle_general(InputFile& file);
void read_oracle_general(InputFile& file, BlockWriter& block, Notes& notes);

bool looks_like_waldump(TextInput& input);
void read_waldump(TextInput& input, BlockWriter& block, Notes& notes);

bool looks_like_bpftrace(TextInput& input);
void read_bpftrace(TextInput& input, BlockWriter& block, Notes& notes);

bool looks_like_perf(TextInput& input);
void read_perf(TextInput& input, BlockWriter& block, Notes& notes);

bool looks_like_lis(CsvReader& csv);
void read_lis(CsvReader& csv, BlockWriter& block);

// One page a line is a table of one column.
struct TableOptions {
  std::string column;       // Names or numbers from 1, joined by "+", or nothing.
  std::string size_column;  // With it, the last of those is an offset.
  uint64_t unit_bytes;      // Of that offset.
  bool whole_lines;         // A page's name may hold blanks and separators.
  bool words;               // Numbers and words may mix in any share.
};
TraceKind read_table(CsvReader& csv, const TableOptions& options, BlockWriter& block, Notes& notes);

struct BufferCacheOptions {
  bool must_identify_pages;  // They are to be matched with a trace's.
  uint64_t buffers_max;
};
std::vector<CachedPage> read_buffercache(CsvReader& csv, const BufferCacheOptions& options,
                                         Notes& notes);

}  // namespace shmlab
