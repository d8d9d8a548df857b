// One reader for each layout of docs/traces.md. Each throws a UserError at the first bad line.
#pragma once

#include <string>
#include <vector>

#include "client/traces/block_writer.hpp"
#include "config/files/csv.hpp"

namespace shmlab {

using Notes = std::vector<std::string>;

bool looks_like_oracle_general(InputFile& file);
void read_oracle_general(InputFile& file, BlockWriter& block, Notes& notes);

bool looks_like_waldump(TextInput& input);
void read_waldump(TextInput& input, BlockWriter& block, Notes& notes);

bool looks_like_lis(CsvReader& csv);
void read_lis(CsvReader& csv, BlockWriter& block);

// One page a line is a table of one column.
struct TableOptions {
  std::string column;  // A name, a number from 1, or nothing.
  bool whole_lines;    // A page's name may hold blanks and separators.
  bool words;          // Numbers and words may mix in any share.
};
void read_table(CsvReader& csv, const TableOptions& options, BlockWriter& block, Notes& notes);

struct BufferCacheOptions {
  bool must_identify_pages;  // They are to be matched with a trace's.
  uint64_t buffers_max;
};
std::vector<CachedPage> read_buffercache(CsvReader& csv, const BufferCacheOptions& options,
                                         Notes& notes);

}  // namespace shmlab
