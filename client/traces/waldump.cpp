// pg_waldump's text. A record's block references end its line, or follow it on lines of their own:
//   blkref #0: rel 1663/5/16399 fork vm blk 0 FPW
#include <charconv>

#include "client/traces/formats.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

constexpr std::string_view record_mark = "rmgr: ";
constexpr std::string_view reference_mark = "blkref #";

// These take what they read off the front of the text.
bool take(std::string_view& text, std::string_view expected) {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(expected.size());
  return true;
}

bool take(std::string_view& text, uint32_t& number) {
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<size_t>(stop - text.data()));
  return error == std::errc();
}

std::optional<BufferTag> take_reference(std::string_view& text) {
  BufferTag tag = {};
  uint32_t reference = 0;
  if (!(take(text, reference_mark) && take(text, reference) && take(text, ": rel ") &&
        take(text, tag.tablespace) && take(text, "/") && take(text, tag.database) &&
        take(text, "/") && take(text, tag.relfilenode))) {
    return std::nullopt;
  }
  if (take(text, " fork ")) {
    const std::string_view name = text.substr(0, text.find(' '));
    const std::optional<uint32_t> fork = fork_named(name);
    if (!fork) return std::nullopt;
    tag.fork = *fork;
    text.remove_prefix(name.size());
  }
  if (!(take(text, " blk ") && take(text, tag.block))) return std::nullopt;
  if (!text.empty() && text.front() != ' ' && text.front() != ',') return std::nullopt;
  return tag;
}

bool is_dump_line(std::string_view line) {
  return line.starts_with(record_mark) || line.starts_with(reference_mark);
}

// What the program says besides records, which people capture with the rest.
bool is_remark(std::string_view line) {
  return line.empty() || line.starts_with('#') || line.starts_with("pg_waldump") ||
         line.starts_with("pg_xlogdump") || line.starts_with("first record is after");
}

void read_references(std::string_view line, const TextInput& input, BlockWriter& block) {
  if (line.starts_with(record_mark) && line.find("desc:") == std::string_view::npos) {
    throw input.error(input.line_number(), "the WAL record is cut short: it has no 'desc:'");
  }
  // The mark's last character is rare, which makes it the quickest to search for.
  for (size_t at = 0; (at = line.find(reference_mark.back(), at)) != std::string_view::npos;) {
    if (!line.substr(0, ++at).ends_with(reference_mark)) continue;
    const std::string_view reference = line.substr(at - reference_mark.size());
    std::string_view rest = reference;
    const std::optional<BufferTag> tag = take_reference(rest);
    if (!tag) {
      throw input.error(input.line_number(),
                        "the block reference is cut short or damaged: " + excerpt(reference));
    }
    block.add(key_of(*tag));
  }
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

}  // namespace

bool looks_like_waldump(TextInput& input) {
  constexpr size_t start_bytes = 4 * kilobyte;
  std::string_view text = input.peek(start_bytes).substr(0, start_bytes);
  while (!text.empty()) {
    const std::string_view line = first_line(text);
    if (is_dump_line(trim(line)) || line.starts_with("pg_waldump: ")) return true;
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return false;
}

void read_waldump(TextInput& input, BlockWriter& block, Notes& notes) {
  bool within_dump = false;
  bool ends_in_record = false;
  for (std::string_view text; !(text = input.peek()).empty();) {
    const std::string_view whole_line = first_line(text);
    const std::string_view line = trim(whole_line);
    ends_in_record = is_dump_line(line);
    // A dump that was cut out of a longer one, or filtered, may lack the start of a line.
    if (ends_in_record || line.find(reference_mark) != std::string_view::npos) {
      within_dump = true;
      read_references(line, input, block);
    } else if (within_dump && !is_remark(line)) {
      throw input.error(input.line_number(), excerpt(line) + " is not a line of pg_waldump");
    }
    input.skip(whole_line.size() + 1, 1);
  }
  if (block.request_count() == 0) {
    throw input.error(input.line_number() - 1, "the dump ends without a block reference (blkref)");
  }
  notes.push_back(input.name() +
                  ": pg_waldump holds changed pages only, so this trace says nothing about reads");
  if (ends_in_record && input.ended_within_line()) {
    notes.push_back(fmt::format("{}: line {} has no line end, so the dump may be cut short",
                                input.name(), input.line_number() - 1));
  }
}

}  // namespace shmlab
