// A server's page requests, as tracers print its probe buffer__read__start. docs/sizing.md has the
// commands.
#include <charconv>
#include <limits>
#include <sstream>

#include "client/traces/formats.hpp"
#include "client/traces/lines.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

constexpr std::string_view start_probe = "buffer__read__start:";
constexpr std::string_view done_probe = "buffer__read__done";

// What both tracers leave out, or lose.
class Capture {
 public:
  Capture(const TextInput& input, BlockWriter& block) : input_(input), block_(block) {}

  void add(const BufferTag& tag, bool is_temporary) {
    constexpr uint32_t new_block = std::numeric_limits<uint32_t>::max();  // P_NEW, up to 15.
    if (is_temporary) {
      ++temporary_;
    } else if (tag.block == new_block) {
      ++extensions_;
    } else {
      block_.add(key_of(tag));
    }
  }

  // "Lost 12 events" from bpftrace, and "PERF_RECORD_LOST lost 12" from perf.
  bool take_loss(std::string_view line) {
    const size_t at = line.starts_with("Lost ") ? 0 : line.rfind(" lost ");
    if (at == line.npos) return false;
    uint64_t count = 0;
    std::istringstream words{std::string(line.substr(at))};
    std::string lost;
    if (!(words >> lost >> count)) return false;
    lost_ += count;
    return true;
  }

  void add_notes(Notes& notes) const {
    const auto note = [&](uint64_t count, std::string_view what) {
      if (count > 0) notes.push_back(fmt::format("{}: {}: {}", input_.name(), what, count));
    };
    note(temporary_, "requests for temporary tables, which use no shared buffers, are left out");
    note(extensions_, "requests that extend a relation name no block, and are left out");
    if (lost_ > 0) {
      notes.push_back(fmt::format(
          "{}: the tracer lost {} of {} requests, so the misses are not the server's; give it a "
          "larger buffer",
          input_.name(), lost_, lost_ + block_.request_count()));
    }
    if (input_.ended_within_line()) {
      notes.push_back(fmt::format("{}: line {} has no line end, so the capture may be cut short",
                                  input_.name(), input_.line_number() - 1));
    }
  }

 private:
  const TextInput& input_;
  BlockWriter& block_;
  uint64_t temporary_ = 0;
  uint64_t extensions_ = 0;
  uint64_t lost_ = 0;
};

// "1663/5/16399/0/7", and nothing more.
std::optional<BufferTag> slashed_tag(std::string_view line) {
  BufferTag tag = {};
  const char* at = line.data();
  const char* const end = at + line.size();
  for (uint32_t* part : {&tag.tablespace, &tag.database, &tag.relfilenode, &tag.fork, &tag.block}) {
    if (part != &tag.tablespace && (at == end || *at++ != '/')) return std::nullopt;
    const auto [stop, error] = std::from_chars(at, end, *part);
    if (error != std::errc()) return std::nullopt;
    at = stop;
  }
  return at == end ? std::optional(tag) : std::nullopt;
}

bool is_banner(std::string_view line) {
  return line.starts_with("Attach") && contains(line, " probe");
}

bool is_comment(std::string_view line) {
  return line.empty() || line.starts_with('#') || line == "^C";
}

// The low 32 bits of "arg3=1663". perf prints them with or without a sign, or in hexadecimal.
std::optional<uint32_t> argument(std::string_view line, char number) {
  const std::string name = {' ', 'a', 'r', 'g', number, '='};
  const size_t at = line.find(name);
  if (at == line.npos) return std::nullopt;
  std::string_view text = line.substr(at + name.size());
  text = text.substr(0, text.find(' '));
  const bool negative = text.starts_with('-');
  const std::optional<uint64_t> value = whole_number(text.substr(negative ? 1 : 0));
  if (!value) return std::nullopt;
  return static_cast<uint32_t>(negative ? 0 - *value : *value);
}

}  // namespace

// With -q there is no banner, and then nothing but pages and losses.
bool looks_like_bpftrace(TextInput& input) {
  bool has_page = false;
  bool has_other = false;
  std::istringstream lines{std::string(start_of(input))};
  for (std::string whole; std::getline(lines, whole);) {
    const std::string_view line = trim(whole);
    if (is_banner(line)) return true;
    const bool is_page = slashed_tag(line).has_value();
    has_page |= is_page;
    has_other |= !is_page && !is_comment(line) && !line.starts_with("Lost ");
  }
  return has_page && !has_other;
}

void read_bpftrace(TextInput& input, BlockWriter& block, Notes& notes) {
  Capture capture(input, block);
  bool started = false;  // Before that come the command and the program's warnings.
  for_each_line(input, [&](std::string_view whole) {
    std::string_view line = trim(whole);
    if (line.starts_with("^C")) line.remove_prefix(2);
    if (const std::optional<BufferTag> tag = slashed_tag(line)) {
      capture.add(*tag, false);
      started = true;
    } else if (is_banner(line)) {
      started = true;
    } else if (!capture.take_loss(line) && started && !is_comment(line)) {
      throw input.error(
          input.line_number(),
          excerpt(line) +
              " is not a page as tablespace/database/relfilenode/fork/"
              "block; if your script prints pages in another way, say --trace-format csv");
    }
  });
  capture.add_notes(notes);
}

bool looks_like_perf(TextInput& input) {
  const std::string_view text = start_of(input);
  return contains(text, " arg1=") && (contains(text, start_probe) || contains(text, done_probe));
}

void read_perf(TextInput& input, BlockWriter& block, Notes& notes) {
  Capture capture(input, block);
  uint64_t first_done_line = 0;
  // Other events, and the frames of call graphs, are passed over.
  for_each_line(input, [&](std::string_view line) {
    if (!contains(line, start_probe)) {
      if (first_done_line == 0 && contains(line, done_probe)) first_done_line = input.line_number();
      capture.take_loss(line);
      return;
    }
    if (line.starts_with('#')) return;
    const auto required = [&](char number) {
      if (const std::optional<uint32_t> value = argument(trim(line), number)) return *value;
      throw input.error(input.line_number(),
                        fmt::format("the event is cut short or damaged: it has no arg{}", number));
    };
    const BufferTag tag = {required('3'), required('4'), required('5'), required('1'),
                           required('2')};
    capture.add(tag, static_cast<int32_t>(required('6')) != -1);
  });
  if (block.request_count() == 0 && first_done_line > 0) {
    throw input.error(first_done_line,
                      "perf sees only the hits of buffer__read__done; record buffer__read__start");
  }
  capture.add_notes(notes);
}

}  // namespace shmlab
