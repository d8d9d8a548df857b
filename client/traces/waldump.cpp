// WAL as text, from pg_waldump or pg_walinspect. Its requests are the block references:
//   blkref #0: rel 1663/5/16399 fork vm blk 0 FPW
// Mail and terminals add blanks and line breaks anywhere, so a record runs from its "rmgr:" to the
// next, and neither counts within a reference.
#include <algorithm>
#include <cctype>
#include <limits>

#include "client/traces/formats.hpp"
#include "client/traces/lines.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

constexpr std::string_view record_mark = "rmgr: ";
constexpr std::string_view reference_mark = "blkref";
constexpr std::string_view blanks = " \t\n\xC2\xA0";  // With the bytes of a no-break space.

bool is_digit(char c) { return c >= '0' && c <= '9'; }

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
}

// These take what they read off the front of the text, or else nothing that matters.
bool take(std::string_view& text, std::string_view expected) {
  std::string_view rest = text;
  for (const char c : expected) {
    if (!rest.starts_with(c)) skip_blanks(rest);
    if (!rest.starts_with(c)) return false;
    rest.remove_prefix(1);
  }
  text = rest;
  return true;
}

// The digits that start the next line, if they could be the rest of a number.
size_t wrapped_digits(std::string_view text) {
  if (!text.starts_with('\n')) return 0;
  const size_t end = std::min(text.find_first_not_of("0123456789", 1), text.size());
  return end == text.size() || contains(" ,/\n", text.substr(end, 1)) ? end - 1 : 0;
}

bool take(std::string_view& text, uint32_t& number, bool across_lines = true) {
  skip_blanks(text);
  if (text.empty() || !is_digit(text.front())) return false;
  uint64_t value = 0;
  while (!text.empty() && is_digit(text.front())) {
    value = value * 10 + static_cast<uint64_t>(text.front() - '0');
    if (value > std::numeric_limits<uint32_t>::max()) return false;
    text.remove_prefix(1);
    if (across_lines && wrapped_digits(text) > 0) text.remove_prefix(1);
  }
  number = static_cast<uint32_t>(value);
  return true;
}

bool take_fork(std::string_view& text, uint32_t& fork) {
  if (!take(text, "fork")) return true;
  for (fork = 0; fork < fork_names.size(); ++fork) {
    if (take(text, fork_names[fork])) return true;
  }
  return false;
}

std::optional<BufferTag> take_tag(std::string_view& text, bool is_wrapped) {
  BufferTag tag = {};
  if (!(take(text, tag.tablespace) && take(text, "/") && take(text, tag.database) &&
        take(text, "/") && take(text, tag.relfilenode) && take_fork(text, tag.fork) &&
        take(text, "blk") && take(text, tag.block, is_wrapped))) {
    return std::nullopt;
  }
  const bool runs_on =
      !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '.');
  return runs_on ? std::nullopt : std::optional(tag);
}

bool is_statistics(std::string_view text) {
  return contains(text, "Record size") && contains(text, "(%)");
}

// What people capture with the records, and what the program says besides them.
bool is_remark(std::string_view line) {
  return line.empty() || line.starts_with("# ") || contains(line, "pg_waldump") ||
         contains(line, "pg_xlogdump") || line.starts_with("first record is after");
}

class DumpReader {
 public:
  DumpReader(const TextInput& input, BlockWriter& block) : input_(input), block_(block) {}

  void add_line(std::string_view line) {
    const size_t width = line.size();
    while (line.starts_with('>')) line.remove_prefix(line.starts_with("> ") ? 2 : 1);  // Quoted.
    const bool starts_record = contains(line, record_mark);
    if (starts_record || !in_record_) {
      finish_record();
      first_line_ = input_.line_number();
      in_record_ = starts_record;
      if (!starts_record && is_statistics(line)) {
        throw input_.error(first_line_,
                           "the output of pg_waldump --stats names no pages; leave that flag out");
      }
    } else {
      record_ += '\n';
      if (!contains(line, reference_mark) && !is_remark(trim(line))) ++loose_lines_;
      // Only a terminal breaks lines within a word, and it does so at one width.
      if (last_width_ >= terminal_width_min && last_width_ == broken_width_ &&
          !line.starts_with('\t'))
        is_wrapped_ = true;
      broken_width_ = last_width_;
    }
    if (record_.size() > TextInput::line_bytes_max) {
      throw input_.error(first_line_, "what follows this record is not the output of pg_waldump");
    }
    record_ += line;
    last_width_ = width;
  }

  void finish_record() {
    if (in_record_) check_record();
    const std::string_view record = record_;
    for (size_t at = 0; (at = record.find('#', at)) != record.npos; ++at)
      read_reference(record, at);
    const std::string_view end = trim(record);
    if (end.ends_with(reference_mark)) fail_at(record.rfind(reference_mark));
    record_.clear();
  }

  uint64_t loose_lines() const { return loose_lines_; }

 private:
  static constexpr size_t terminal_width_min = 40;

  uint64_t line_at(size_t offset) const {
    return first_line_ +
           static_cast<uint64_t>(std::count(record_.data(), record_.data() + offset, '\n'));
  }

  [[noreturn]] void fail_at(size_t offset) const {
    const std::string_view rest = std::string_view(record_).substr(offset);
    throw input_.error(line_at(offset), "the block reference is cut short or damaged: " +
                                            excerpt(rest.substr(0, rest.find('\n'))));
  }

  void check_record() const {
    std::string unwrapped = record_;
    std::erase(unwrapped, '\n');
    const size_t description = unwrapped.find("desc:");
    if (description == std::string::npos) {
      throw input_.error(first_line_, "the WAL record is cut short: it has no 'desc:'");
    }
    if (unwrapped.rfind("bkp:", description) != std::string::npos) {
      throw input_.error(
          first_line_,
          "this dump is of release 9.4 or earlier; block references need 9.5 or later");
    }
  }

  // Where there is a "#", which is rare and so the quickest to search for.
  void read_reference(std::string_view record, size_t at) {
    std::string_view rest = record.substr(at + 1);
    uint32_t number = 0;
    if (!(take(rest, number) && take(rest, ":rel"))) {
      if (trim(record.substr(0, at)).ends_with(reference_mark))
        fail_at(record.rfind(reference_mark, at));
      return;
    }
    const std::optional<BufferTag> tag = take_tag(rest, is_wrapped_);
    if (!tag) fail_at(at);
    if (const size_t digits = wrapped_digits(rest); digits > 0) {
      throw input_.error(line_at(record.size() - rest.size() + 1),
                         excerpt(rest.substr(1, digits)) +
                             " is not a line of pg_waldump; if lines are wrapped within a number, "
                             "save the dump straight to a file");
    }
    block_.add(key_of(*tag));
  }

  const TextInput& input_;
  BlockWriter& block_;
  std::string record_;  // Before the first record, and in a table, just one line.
  uint64_t first_line_ = 0;
  bool in_record_ = false;
  uint64_t loose_lines_ = 0;
  size_t last_width_ = 0;
  size_t broken_width_ = 0;  // Of the last line that another went on from.
  bool is_wrapped_ = false;
};

}  // namespace

bool looks_like_waldump(TextInput& input) {
  const std::string_view text = start_of(input);
  return contains(text, record_mark) || contains(text, "blkref #") ||
         contains(text, "pg_waldump: ") || is_statistics(text);
}

void read_waldump(TextInput& input, BlockWriter& block, Notes& notes) {
  DumpReader reader(input, block);
  bool ends_in_record = false;
  for_each_line(input, [&](std::string_view line) {
    reader.add_line(line);
    ends_in_record = contains(line, record_mark) || contains(line, " blk ");
  });
  reader.finish_record();
  if (block.request_count() == 0) {
    throw input.error(input.line_number() - 1, "the dump ends without a block reference (blkref)");
  }
  if (reader.loose_lines() > 0) {
    notes.push_back(
        fmt::format("{}: lines that start no record are read as part of the one above: {}",
                    input.name(), reader.loose_lines()));
  }
  if (ends_in_record && input.ended_within_line()) {
    notes.push_back(fmt::format("{}: line {} has no line end, so the dump may be cut short",
                                input.name(), input.line_number() - 1));
  }
}

}  // namespace shmlab
