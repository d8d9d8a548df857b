// Users' files, plain or compressed whatever their names, streamed. The path "-" is standard
// input. Every fault in one is a UserError that names the file and the position.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "config/base/errors.hpp"
#include "config/base/units.hpp"

namespace shmlab {

// The decompressed bytes.
class InputFile {
 public:
  explicit InputFile(const std::string& path);  // Refuses an empty file.
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  const std::string& name() const { return name_; }
  uint64_t size_if_known() const;  // Of a plain regular file; otherwise 0.

  // The unread bytes at hand: at least this many, unless the file ends first. Valid until the
  // next call of peek().
  std::string_view peek(size_t bytes = 1);
  void skip(size_t bytes) { unread_.remove_prefix(bytes); }

 private:
  struct Source;

  std::string_view next_block();

  std::string name_;
  std::unique_ptr<Source> source_;
  std::string joined_;  // Holds the unread bytes when they span blocks.
  std::string_view unread_;
};

// The same as text: UTF-8 with no byte-order mark, and every line ending in "\n".
class TextInput {
 public:
  // pg_waldump prints a commit that drops thousands of tables as one line of a megabyte or so.
  static constexpr size_t line_bytes_max = 8 * megabyte;

  explicit TextInput(InputFile& file, size_t line_limit_bytes = line_bytes_max);

  const std::string& name() const { return file_.name(); }
  uint64_t line_number() const { return line_number_; }  // Of the first unread line, from 1.
  // Whether the last line has been read, and had no line end in the file.
  bool ended_within_line() const { return lacked_final_newline_ && start_ == lines_end_; }

  // The unread whole lines at hand: at least this many bytes, unless the file ends first. Valid
  // until the next call of peek().
  std::string_view peek(size_t bytes = 1) {
    while (lines_end_ - start_ < bytes && !ended_) read_more();
    return {text_.data() + start_, lines_end_ - start_};
  }
  std::string_view peek_all(size_t limit_bytes);  // Refuses a longer file.
  void skip(size_t bytes, uint64_t lines) {
    start_ += bytes;
    line_number_ += lines;
  }

  UserError error(uint64_t line, std::string_view message) const;

 private:
  void read_more();
  void append_utf16();
  void unify_line_ends(size_t from);
  uint64_t line_at(size_t offset) const;

  InputFile& file_;
  size_t line_limit_bytes_;
  std::shared_ptr<void> utf16_;  // An iconv descriptor, if the file has that byte-order mark.
  std::string text_;
  size_t start_ = 0;
  size_t lines_end_ = 0;
  uint64_t line_number_ = 1;
  bool after_return_ = false;
  bool ended_ = false;
  bool lacked_final_newline_ = false;
};

// A whole file, as TextInput gives it. Refuses a blank one, and one that is longer than the limit
// once decompressed.
std::string read_text_file(const std::string& path, size_t limit_bytes);

// A piece of a user's file, made fit for a message: quoted, escaped and short.
std::string excerpt(std::string_view text);

}  // namespace shmlab
