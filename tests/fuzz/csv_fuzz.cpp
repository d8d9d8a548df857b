// Text decoding and row splitting. Rows that are saved again must read back the same.
#include "config/files/csv.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace shmlab::fuzz {

void test_one(std::string_view input) {
  std::vector<CsvRow> rows = read_csv_file(MemoryFile(input).path(), megabyte);
  std::erase_if(rows,
                [](const CsvRow& row) { return row.fields.size() == CsvReader::columns_max; });
  std::string saved;
  for (const CsvRow& row : rows) {
    saved += "row";  // So that no row looks empty, or like a comment.
    for (const std::string& field : row.fields) {
      saved += ",\"";
      for (const char c : field) saved.append(c == '"' ? 2 : 1, c);
      saved += '"';
    }
    saved += "\r\n";
  }

  InputFile file(MemoryFile(saved).path());
  TextInput text(file);
  CsvReader csv(text, ',');
  try {
    for (const CsvRow& row : rows) {
      require(csv.next());
      require(std::equal(row.fields.begin(), row.fields.end(), csv.fields().begin() + 1,
                         csv.fields().end()));
    }
    require(!csv.next());
  } catch (const UserError&) {
    require(false);
  }
}

}  // namespace shmlab::fuzz
