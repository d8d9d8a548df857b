#include "tests/support/traces.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <map>
#include <random>

#include "client/traces/load.hpp"
#include "config/base/text.hpp"
#include "config/files/csv.hpp"
#include "config/files/page_input.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;
using Pages = std::vector<uint32_t>;
using Fields = std::vector<std::string>;

struct Loaded {
  Pages requests;
  uint64_t trace_page_count;
  uint64_t page_count;
  std::string preload;  // As "page:usage", with a "d" if it is dirty.
  std::string notes;
};

// Takes the contents of the files, in place of their paths.
Loaded load(PageSources sources, const std::string& trace_name = "t") {
  const TempFolder folder;
  if (!sources.trace.empty()) sources.trace = folder.write(trace_name, sources.trace);
  if (!sources.preload.empty()) sources.preload = folder.write("p", sources.preload);
  const PageInputFile file = load_page_input(sources);
  const Mapping block = Mapping::read_only(file.file.get());
  const PageInput input = PageInput::view(block.bytes());
  Fields preload;
  for (const auto& page : input.preload) {
    preload.push_back(fmt::format("{}:{}{}", page.page, page.usage_count, page.dirty ? "d" : ""));
  }
  return {Pages(input.requests.begin(), input.requests.end()), input.trace_page_count,
          input.page_count, join(preload, " "), join(file.notes)};
}

std::string compressed(const std::string& contents, const char* filter) {
  std::string output(contents.size() + 4096, '\0');
  size_t bytes = 0;
  archive* const writer = archive_write_new();
  archive_entry* const entry = archive_entry_new();
  archive_entry_set_filetype(entry, AE_IFREG);
  archive_write_add_filter_by_name(writer, filter);
  archive_write_set_format_raw(writer);
  archive_write_open_memory(writer, output.data(), output.size(), &bytes);
  archive_write_header(writer, entry);
  archive_write_data(writer, contents.data(), contents.size());
  archive_write_free(writer);
  archive_entry_free(entry);
  return output.substr(0, bytes);
}

std::string utf16(std::string_view ascii) {
  std::string text = "\xFF\xFE";
  for (const char c : ascii) text += {c, '\0'};
  return text;
}

std::string numbered_lines(int count, std::string_view prefix = "", std::string_view end = "\n") {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format("{}{}{}", prefix, i, end);
  return text;
}

const Pages abac = {0, 1, 0, 2};

const std::string waldump =
    "rmgr: Heap2 len (rec/tot): 64/ 8256, tx: 0, lsn: 0/1, prev 0/0, desc: VISIBLE flags 0x01, "
    "blkref #0: rel 1663/5/900 fork vm blk 7 FPW, blkref #1: rel 1663/5/900 blk 7\n"
    "rmgr: Standby len (rec/tot): 42/ 42, tx: 9, lsn: 0/2, prev 0/1, desc: LOCK db 5 rel 900\n"
    "rmgr: Heap len (rec/tot): 53/ 53, tx: 9, lsn: 0/3, prev 0/2, desc: UPDATE off 7\n"
    "\tblkref #0: rel 1663/5/900 fork vm blk 7 (FPW); hole: offset: 0, length: 0\n"
    "\tblkref #1: rel 1663/6/900 fork main blk 7\n";

const std::string buffercache_header =
    "bufferid,relfilenode,reltablespace,reldatabase,relforknumber,relblocknumber,isdirty,"
    "usagecount,pinning_backends\n";
const std::string buffercache_rows =
    "1,900,1663,5,0,7,t,5,0\n2,,,,,,,,\n3,901,1663,5,0,7,f,0,0\n4,900,1663,5,2,7,f,2,1\n";

}  // namespace

TEST_CASE("one page a line is read however it was saved", "[traces]") {
  const std::string text = GENERATE(
      as<std::string>(), "7\n0\n7\n9\n", "7\n0\n7\n9", "7\r\n0\r\n7\r\n9\r\n", "7\r0\r7\r9\r",
      "\xEF\xBB\xBF"
      "7\n0\n7\n9\n",
      utf16("7\r\n0\r\n7\r\n9\r\n"), "\n7\n\n 0 \n*\n\t7\n9\n\n", "page\n7\n0\n7\n9\n",
      "anything\n7\n0\n7\n9\n", "My trace, 2024\n\nBlock\n7\n0\n7\n9\n",
      "\"page\"\n\"7\"\n\"0\"\n\"7\"\n\"9\"\n", "# note\n7\n0\n# more\n7\n9\n",
      "7,\n0,\n,\n7,\n9,\n", "007\n0\n0x7\n9.0\n", "page\n7\n0\npage\n7\n9\n",
      " blk\n─────\n 7\n 0\n 7\n 9\n(4 строки)\n\nВремя: 0,512 мс\ndb=# \n",
      " blk\n-----\n 7\n 0\n 7\n 9\n(4 rows)\n", "root\nRoot\nroot\n12\n", "page_id\nx\ny\nx\nz\n",
      "Some pages\nx\ny\nx\nz\n",
      "18446744073709551615\n18446744073709551614\n18446744073709551615\n4294967295\n");
  CAPTURE(text);
  const Loaded loaded = load({.trace = text});
  CHECK(loaded.requests == abac);
  CHECK(loaded.trace_page_count == 3);
}

TEST_CASE("a CSV column is found by name or number, however the table was saved", "[traces]") {
  const std::string text = GENERATE(
      as<std::string>(), "t,page,op\n1,7,r\n2,0,w\n3,7,r\n4,9,r\n",
      "T;PAGE;OP\r\n1,5;7;r\r\n2,5;0;w\r\n;;\r\n3,5;7;r\r\n4,5;9;r",
      "t\tpage\top\n1\t7\t\n2\t0\tw\n3\t7\tr\n4\t9\tr\n",
      "t  page op\n1 7 r\n 2 0\tw\n3 7 r \n4 9 r\n",
      "Exported,2024,\n,,\nt,page,op\n1,7,r\n2,0,w\n3,7,r\n4,9,r\n",
      "# Made today\n# t,page,op\n1,7,r\n2,0,w\n3,7,r\n4,9,r\n",
      "| t | page |\n|---|---|\n| 1 | 7 |\n| 2 | 0 |\n| 3 | 7 |\n| 4 | 9 |\n",
      "╔═══╤══════╗\n║ t │ page ║\n╟───┼──────╢\n║ 1 │ 7 ║\n║ 2 │ 0 ║\n║ 3 │ 7 ║\n║ 4 │ 9 ║\n"
      "╚═══╧══════╝\n(4 lignes)\nTemps : 1234,567 ms (00:01,235)\n",
      "sep=;\nt;page;op\n1;7;r\n2;0;w\n3;7;r\n4;9;r\n",
      "t, \"page\", op\n1, \"a,b\", \"two\nlines\"\n2, \"a\"\"b\", w\n3, \"a,b\", r\n4, ab, r\n",
      " t | page | op\n---+------+---\n 1 | 7 | r\n 2 | 0 | w\n 3 | 7 | r\n 4 | 9 | r\n(4 rows)\n");
  const std::string column = GENERATE(as<std::string>(), "page", "2");
  CAPTURE(text, column);
  CHECK(load({.trace = text, .column = column}).requests == abac);
}

TEST_CASE("a table with no header keeps its first row", "[traces]") {
  CHECK_THAT(load({.trace = "op,what\nr,x\n", .column = "2"}).notes, Contains("if it is a header"));
  CHECK(load({.trace = "r,7\nw,0\nr,7\nr,9\n", .column = "2"}).requests == abac);
  CHECK(load({.trace = "r: 0.512 ms 7\nw: 0.512 ms 0\n", .column = "4"}).requests == Pages{0, 1});
  CHECK(load({.trace = "a,1\nb,2\na,3\nc,4\n", .column = "1"}).requests == abac);
  CHECK(load({.trace = "a,r\nb,w\na,r\nc,r\n", .column = "1"}).requests == abac);
}

TEST_CASE("a guessed heading is reported, and trace-format overrides guesses", "[traces]") {
  const std::string text = "url\n" + numbered_lines(30, "/item/");
  CHECK(load({.trace = text}).requests.size() == 30);
  CHECK(load({.trace = "Title\nSub title\nt,page\n1,2\n", .column = "page"}).page_count == 1);
  CHECK_THAT(load({.trace = text}).notes, Contains("line 1, 'url', is taken as a heading"));
  CHECK(load({.trace = text, .format = "words"}).requests.size() == 31);
  CHECK(load({.trace = "1\n2\n1\nff\n", .format = "words"}).requests == abac);
  CHECK(load({.trace = "(0,1)\n(0,2)\n(0,1)\n(1,1)\n", .format = "text"}).requests == abac);
}

TEST_CASE("a bad trace is refused with its line and the cause", "[traces]") {
  const auto [text, column, message] = GENERATE(table<std::string, std::string, std::string>({
      {"1\n2\noops\n4\n", "", "t, line 3: 'oops' is not a page number"},
      {"1\r\n\r\n2\r\n-3\r\n", "", "line 4: '-3'"},
      {"12x\n1\n2\n3\n", "", "line 1: '12x'"},
      {"page\noops\n1\n2\n3\n", "", "line 2: 'oops'"},
      {"NaN\n1\n2\n3\n", "", "line 1: 'NaN'"},
      {numbered_lines(99) + "18446744073709551616\n" + numbered_lines(99), "", "line 100: '1844"},
      {numbered_lines(99'999, "", "\r\n") + "5 6\n" + numbered_lines(99), "", "line 100000: '5 6'"},
      {"a\nb\nc d\na\n", "", "line 3: 'c d' is more than one word"},
      {"1.23457E+15\n1.23457E+15\n", "", "line 1: '1.23457E+15' has lost digits"},
      {std::string("1\n2\n\0\n", 6), "", "line 3: this is not text"},
      {utf16("1\n2\n") + "3", "", "line 3: the UTF-16 text is cut short"},
      {std::string(48, '\0'), "", "line 1: this is not text"},
      {"\n\n", "", "the trace is empty"},
      {"t,page\n", "page", "the trace is empty"},
      {"page\n", "", "the trace is empty"},
      {"t,page\n1,2\n", "", "2 columns (1 't', 2 'page'); say which holds the page"},
      {"t,page\n1,2\n", "pgae", "did you mean 'page'?"},
      {"t,page\n1,2\n", "3", "there is no column 3"},
      {"t,page\n1,2\n", "0", "there is no column 0"},
      {"page,page\n1,2\n", "page", "columns 1 and 2 are both named 'page'"},
      {"t,page\n1,2\n2,\n3,4\n", "page", "line 3: column 2 is empty"},
      {"t,page,op\n1,20,r\n2,30,r\n3,4", "page", "line 4: the row has 2 columns"},
      {"t,page\n1,2\n2,3\n3,1,000\n", "page", "line 4: the row has 3 columns"},
      {"t,page\n1,2\n2,3\nTotal,5\n", "page", "line 4: a row of totals"},
      {"t,page\n1,2\n2,\"3\n3,4\n", "page", "line 3: a quote opens here"},
      {buffercache_header + buffercache_rows, "", "give it as --preload"},
      {buffercache_header + buffercache_rows, "relblocknumber", "give it as --preload"},
      {"rel,page\n8,1\n8,2\n9,1\n", "page", "line 4: rel shows several relations"},
      {"Disk,lba\n8,1\n9,1\n", "2", "whose 2 pages would count as 1; say --trace-column Disk+lba"},
      {"t,page\n1,2\n", "t+", "lacks a column"},
      {"t,page\n1,2\n", "page+2", "column 2 twice"},
      {"-[ RECORD 1 ]-\nt    | 1\npage | 7\n", "2", "line 1: this is psql's expanded layout"},
      {"1\n2\nстр\xE2\x80\xAE\xFF\n", "", R"('стр\xe2\x80\xae\xff')"},
      {"Type N (%) Record size (%)\nHeap 3 (75.0) 9 (80.0)\n", "", "--stats names no pages"},
      {"rmgr: Heap tx: 7, bkp: 0000, desc: insert: rel 1/2/3; tid 3/1\n", "", "need 9.5 or later"},
      {waldump + "rmgr: Heap desc: INSERT, blkref\n", "", "line 6: the block reference is cut"},
      {"Attaching 1 probe...\n1/2/3/0/4\n1/2/3\n", "", "line 3: '1/2/3' is not a page"},
      {"postgres 1 pg:buffer__read__start: arg1=0 arg2=7\n", "", "line 1: the event is cut short"},
      {"postgres 1 pg:buffer__read__done: arg1=0 arg2=7\n", "", "only the hits"},
      {waldump, "2", "trace-column does not apply"},
      {waldump + "\tblkref #0: rel 1663/5/9", "", "line 6: the block reference is cut short"},
      {waldump + "rmgr: Heap len", "", "line 6: the WAL record is cut short"},
      {waldump + "17\n", "", "line 6: '17' is not a line of pg_waldump"},
      {"5 1 0 0\n6 1 0 1\n7 1 0 2\n8 1\n", "", "line 4: an ARC trace has four whole numbers"},
      {oracle_record(1) + oracle_record(2) + "abc", "", "record 3 at byte 48: the file is cut"},
      {oracle_record(1) + std::string(24, 'x'), "", "record 2 at byte 24: this is not"},
  }));
  CHECK_THROWS_WITH(load({.trace = text, .column = column}), Contains(message));
}

TEST_CASE("an ARC line is a run of blocks", "[traces]") {
  const Pages expected = {0, 1, 2, 1, 2, 3};
  CHECK(load({.trace = "5000 3 0 0\n5001 3 0 1\n"}).requests == expected);
  CHECK(load({.trace = "5000 3 0 7\n5001 3 0 7\n"}, "P1.lis.xz").requests == expected);
  CHECK(load({.trace = "5000 3 0 7\r\n\r\n5001 3 0 7", .format = "lis"}).requests == expected);
  CHECK_THROWS_WITH(load({.trace = "5000 3 0 7\n5001 3 0 7\n"}), Contains("4 columns"));
}

TEST_CASE("oracleGeneral is known by its records, and objects of size 0 are left out", "[traces]") {
  const Loaded loaded =
      load({.trace = oracle_record(uint64_t{1} << 40) + oracle_record(0) + oracle_record(5, 0) +
                     oracle_record(uint64_t{1} << 40) + oracle_record(9)});
  CHECK(loaded.requests == abac);
  CHECK_THAT(loaded.notes, Contains("size 0") && Contains("1 of 5"));
  CHECK_THROWS_WITH(load({.trace = numbered_lines(50), .format = "oracle-general"}),
                    Contains("record 1 at byte 0"));
}

TEST_CASE("pg_waldump gives its block references, in both forms", "[traces]") {
  const Loaded loaded = load({.trace = "$ pg_waldump -b 0001\n" + waldump +
                                       "pg_waldump: error: invalid record length at 0/4\n"});
  CHECK(loaded.requests == abac);
  CHECK_THAT(loaded.notes, Contains("changed pages only") && !Contains("cut short"));
  CHECK_THAT(load({.trace = waldump.substr(0, waldump.size() - 1)}).notes, Contains("cut short"));
}

TEST_CASE("a WAL dump is read however it was wrapped, quoted or cut up", "[traces]") {
  std::string dump;
  Pages expected;
  for (uint32_t block = 0; block < 60; ++block) {
    dump += fmt::format(
        "rmgr: Heap len (rec/tot): 70/ 70, tx: 9, lsn: 0/1, prev 0/0, desc: UPDATE {}, blkref #0: "
        "rel 1663/5/16384 blk {}, blkref #1: rel 1663/5/16384 fork vm blk 12345\n",
        std::string(block, 'x'), 10'000 + block);
    expected.insert(expected.end(), {block == 0 ? 0 : block + 1, 1});
  }
  const TempFolder folder;
  const std::string filter =
      GENERATE("fold -w 61", "fold -s -w 72 | sed 's/^/> /'", "grep -n rmgr", "sed 's/ /   /g'",
               "sed 'a--'; echo 'db$ '", "sed 's/.*x*, blkref #0/0\\/1,\"blkref #0/; s/$/\"/'");
  CAPTURE(filter);
  const std::string text = shell(fmt::format("({}) < {}", filter, folder.write("w", dump))).out;
  CHECK(load({.trace = text}).requests == expected);
}

TEST_CASE("several columns name one page", "[traces]") {
  CHECK(load({.trace = "f,b\n1,23\n12,3\n01,23\n23,1\n", .column = "f+b"}).requests == abac);
  CHECK(load({.trace = "x,1\ny,1\nx,1\nx,2\n", .column = "1 + 2"}).requests == abac);
  CHECK(load({.trace = "a,b,a+b\n1,1,7\n1,1,0\n1,1,7\n1,1,9\n", .column = "a+b"}).requests == abac);
  // Here the relation tells no more pages apart, so it may be left out.
  CHECK(load({.trace = "rel,page\n1,7\n2,0\n1,7\n2,9\n", .column = "page"}).requests == abac);

  const Loaded view = load({.trace = "start_lsn,relblocknumber,relforknumber,relfilenode,"
                                     "reldatabase,reltablespace\n0/1,7,2,900,5,1663\n"
                                     "0/2,7,0,900,5,1663\n0/3,7,2,900,5,1663\n0/4,7,0,900,6,1663\n",
                            .preload = buffercache_rows});
  CHECK(view.requests == abac);
  CHECK(view.preload == "1:5d 3:0 0:2");
  CHECK_THAT(view.notes, Contains("changed pages only"));
}

TEST_CASE("a request with a size asks for every page that it touches", "[traces]") {
  const std::string bytes = "disk,at,size\n0,8191,2\n0,8192,8192\n1,0,1\n0,0,0\n0,16384,8193\n";
  const Loaded split = load({.trace = bytes, .column = "disk+at", .size_column = "size"});
  CHECK(split.requests == Pages{0, 1, 1, 2, 3, 4});
  CHECK_THAT(split.notes, Contains("size 0 are left out: 1"));
  CHECK_THAT(load({.trace = bytes, .column = "disk+at"}).notes, Contains("counts as one page"));
  CHECK(load({.trace = "15,1024\n16,512\n", .column = "1", .size_column = "2", .unit_bytes = 512})
            .requests == Pages{0, 1, 1});
  CHECK_THROWS_WITH(load({.trace = "at,n\n0,-1\n", .column = "at", .size_column = "n"}),
                    Contains("line 2: column 2 is '-1'"));
}

TEST_CASE("bpftrace and perf name the same pages as a snapshot", "[traces]") {
  const auto event = [](int fork, uint32_t block, int database, int backend = -1) {
    return fmt::format(
        "  postgres 43 [000] 35.25: sdt_postgresql:buffer__read__start: (55f9f5b1870d) arg1={} "
        "arg2={} arg3=1663 arg4={} arg5=900 arg6={} arg7=0\n",
        fork, block, database, backend);
  };
  const std::string perf = "# header\n" + event(2, 7, 5) + event(0, 7, 5) + event(0, 7, 5, 3) +
                           "\t55f9 ReadBuffer_common\n  postgres 43 PERF_RECORD_LOST lost 12\n" +
                           event(0, UINT32_MAX, 5) + event(2, 7, 5) + event(0, 7, 6);
  const std::string pages =
      "1663/5/900/2/7\n1663/5/900/0/7\nLost 12 events\n1663/5/900/0/4294967295\n"
      "1663/5/900/2/7\n1663/6/900/0/7\n\n\n";
  for (const std::string& text : {perf, pages, "Attaching 1 probe...\n" + pages}) {
    CAPTURE(text);
    const Loaded loaded = load({.trace = text, .preload = buffercache_rows});
    CHECK(loaded.requests == abac);
    CHECK(loaded.preload == "1:5d 3:0 0:2");
    CHECK_THAT(loaded.notes,
               Contains("lost 12 of 16") && Contains("extend") && !Contains("changed"));
  }
}

TEST_CASE("a preloaded page is the same page as in a pg_waldump trace", "[traces]") {
  const std::string text = GENERATE(
      as<std::string>(), buffercache_header + buffercache_rows, buffercache_rows,
      "Pool at noon\n\n" + buffercache_header + buffercache_rows + "5\n",
      "# " + buffercache_header + buffercache_rows,
      "relfilenode,reltablespace," + buffercache_header +
          "900,0,1,900,1663,5,0,7,t,5,0\n1,0,3,901,1663,5,0,7,f,0,0\n9,0,4,900,1663,5,2,7,f,2,1\n",
      buffercache_header + buffercache_rows + "5,∅,∅,∅,∅,∅,∅,∅,∅\n(5 Zeilen)\nZeit: 0,412 ms\n",
      "USAGECOUNT;relblocknumber;relforknumber;reldatabase;reltablespace;relfilenode;isdirty\n"
      "5;7;0;5;1663;900;TRUE\n;;;;;;\n0;7;0;5;1663;901;FALSE\n2;7;2;5;1663.0;900;FALSE\n");
  const Loaded loaded = load({.trace = waldump, .preload = text});
  CHECK(loaded.requests == abac);
  CHECK(loaded.preload == "1:5d 3:0 0:2");
  CHECK(loaded.trace_page_count == 3);
  CHECK(loaded.page_count == 4);
}

TEST_CASE("a preload file may lack columns, or repeat a page", "[traces]") {
  const std::string subset = "relblocknumber,usagecount\n7,3\n7,4\n";
  CHECK(load({.preload = subset}).preload == "0:3 1:4");
  CHECK(load({.preload =
                  "Title is \"x\".\nbufferid usagecount\n-------- ----------\n1 3\n2\n3\n4\n5\n"})
            .preload == "0:3");
  CHECK_THAT(load({.preload = subset}).notes, Contains("no isdirty"));
  CHECK_THAT(load({.trace = "0\n7\n", .preload = subset}).notes, Contains("no request hits"));
  CHECK_THROWS_WITH(load({.trace = waldump, .preload = subset}), Contains("needs: relfilenode"));
  const Loaded twice = load({.preload = buffercache_rows + buffercache_rows});
  CHECK(twice.preload == "0:5d 1:0 2:2");
  CHECK_THAT(twice.notes, Contains("repeat"));
}

TEST_CASE("a bad preload file is refused with its line and the cause", "[traces]") {
  const auto [rows, message] = GENERATE(table<std::string, std::string>({
      {"1,900,1663,5,0,7,t,6,0\n", "p, line 2: usagecount is '6'"},
      {"1,900,1663,5,0,7,maybe,1,0\n", "line 2: isdirty is 'maybe'"},
      {"1,900,1663,5,0,,t,1,0\n", "line 2: relblocknumber is ''"},
      {buffercache_rows + "5,900,16", "line 6: the row has 3 columns"},
      {buffercache_rows + "5", "line 6: the row has 1 columns"},
      {"1,,,,,,,,\n", "without a used buffer"},
  }));
  CHECK_THROWS_WITH(load({.preload = buffercache_header + rows}), Contains(message));
  CHECK_THROWS_WITH(load({.preload = "usagecount,count\n1,200\n"}), Contains("no header names"));
  CHECK_THROWS_WITH(load({.preload = "relfilenode,relblocknumber,relfilenode\n1,2,3\n"}),
                    Contains("columns 1 and 3 are both named relfilenode"));
  CHECK_THROWS_WITH(load({.preload = "isdirty|f\nrelblocknumber|0\n"}), Contains("expanded"));
}

TEST_CASE("pages are numbered as a map would number them", "[traces]") {
  const int widest_bits = GENERATE(16, 23, 64);
  std::mt19937_64 random(widest_bits);
  std::vector<uint64_t> ids(20'000);
  for (uint64_t& id : ids) id = random() >> (63 - random() % widest_bits);
  std::map<uint64_t, uint32_t> numbers;
  Pages expected;
  std::string text;
  std::string words;
  std::string records;
  for (int i = 0; i < 70'000; ++i) {
    const uint64_t id = ids[random() % ids.size()];
    expected.push_back(numbers.emplace(id, numbers.size()).first->second);
    text += fmt::format("{}{}", id, i % 7 == 0 ? "\r\n" : "\n");
    words += fmt::format("k{}\n", id);
    records += oracle_record(id);
  }
  for (const std::string& trace : {text, words, compressed(records, "zstd"), utf16(text)}) {
    const Loaded loaded = load({.trace = trace});
    CHECK((loaded.requests == expected));
    CHECK(loaded.page_count == numbers.size());
  }
}

TEST_CASE("compression is undone under any name, and a cut or a flaw is found", "[traces]") {
  const char* const filter = GENERATE("gzip", "xz", "zstd");
  CAPTURE(filter);
  const std::string packed = compressed(numbered_lines(5000), filter);
  CHECK(load({.trace = packed}).page_count == 5000);
  CHECK(load({.trace = packed + packed}).requests.size() == 10'000);
  for (const size_t kept : {packed.size() / 2, packed.size() - 1}) {
    CHECK_THROWS_WITH(load({.trace = packed.substr(0, kept)}),
                      Contains("cut short") && Contains("byte"));
  }
  CHECK_THROWS_WITH(load({.trace = compressed("", filter)}), Contains("empty"));
}

TEST_CASE("gzip's checksum is checked", "[traces]") {
  std::string packed = compressed(numbered_lines(100), "gzip");
  packed[packed.size() - 8] ^= 1;
  CHECK_THROWS_WITH(load({.trace = packed}), Contains("damaged"));
}

TEST_CASE("a trace at a limit is read, and one past it is refused", "[traces]") {
  const std::string text = numbered_lines(1000) + numbered_lines(1000);
  CHECK(load({.trace = text, .limits = {.requests = 2000, .pages = 1000}}).page_count == 1000);
  CHECK_THROWS_WITH(load({.trace = text, .limits = {.requests = 1999}}), Contains("1999 requests"));
  CHECK_THROWS_WITH(load({.trace = text, .limits = {.pages = 999}}), Contains("999 distinct"));
  CHECK_THROWS_WITH(load({.preload = buffercache_rows, .limits = {.preloaded = 2}}),
                    Contains("limit of 2 buffers"));
  CHECK_THROWS_WITH(load({.trace = "1\n" + std::string(TextInput::line_bytes_max + 1, 'x')}),
                    Contains("line 2: the line is longer than the limit of 8MB"));
  CHECK_THROWS_WITH(load({.trace = "1,2\n3,4\n" + std::string(20'000, ',') + "5", .column = "1"}),
                    Contains("line 3: the row has more than the limit of 16384 columns"));
}

TEST_CASE("small files are read whole, as text or as rows", "[traces]") {
  const TempFolder folder;
  const std::string path =
      folder.write("f", compressed(utf16("a;b\r\n\"x\"\"\r\ny\";2\r\n3;4"), "xz"));
  CHECK(read_text_file(path, 19) == "a;b\n\"x\"\"\ny\";2\n3;4\n");
  CHECK_THROWS_WITH(read_text_file(path, 16), Contains("longer than the limit"));
  CHECK_THROWS_WITH(read_text_file(folder.write("e", ""), 9), Contains("empty"));
  CHECK_THROWS_WITH(read_text_file(folder.write("b", " \n"), 9), Contains("empty"));
  CHECK_THROWS_WITH(read_text_file(folder.path("none"), 9), Contains("No such file"));
  CHECK_THROWS_WITH(read_text_file(folder.path(), 9), Contains("Is a directory"));

  const std::vector<CsvRow> rows = read_csv_file(path, 100);
  REQUIRE(rows.size() == 3);
  CHECK(rows[0].column_named("B") == 1);
  CHECK(rows[1].fields == Fields{"x\"\ny", "2"});
  CHECK(rows[2].line == 4);
}

}  // namespace shmlab::test
