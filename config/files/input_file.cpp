#include "config/files/input_file.hpp"

#include <archive.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cwchar>
#include <utility>

#include "config/base/text.hpp"

namespace shmlab {

// zlib undoes gzip and passes anything else on to libarchive, whose own gzip reader ignores the
// checksum and so would take a damaged file for a sound one.
struct InputFile::Source {
  static la_ssize_t read_block(archive* reader, void* self, const void** block) {
    Source& source = *static_cast<Source*>(self);
    const int bytes = gzread(source.file.get(), source.block.data(), source.block.size());
    source.read_errno = errno;
    source.bytes_read += static_cast<uint64_t>(std::max(bytes, 0));
    gzerror(source.file.get(), &source.zlib_status);
    if (source.zlib_status != Z_OK) {
      archive_set_error(reader, EIO, "bad gzip stream");
      return ARCHIVE_FATAL;
    }
    *block = source.block.data();
    return bytes;
  }

  UserError failure(const std::string& name) const {
    if (zlib_status == Z_ERRNO)
      return UserError("cannot read {}: {}", name, std::strerror(read_errno));
    if (zlib_status != Z_OK) {
      return UserError("{}: the compressed data is {}, after byte {} of its contents", name,
                       zlib_status == Z_BUF_ERROR ? "cut short" : "damaged", bytes_read);
    }
    const char* const cause = archive_error_string(reader.get());
    return UserError("{}: the compressed data is cut short or damaged, by byte {} ({})", name,
                     bytes_read, cause != nullptr ? cause : "truncated input");
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file{nullptr, gzclose};
  uint64_t file_bytes = 0;                 // Of a regular file.
  std::array<char, 192 * kilobyte> block;  // Stays in the second-level cache.
  uint64_t bytes_read = 0;  // libarchive forgets its own position when opening fails.
  int zlib_status = Z_OK;
  int read_errno = 0;
  bool ended = false;
  std::unique_ptr<archive, int (*)(archive*)> reader{archive_read_new(), archive_read_free};
};

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path), source_(new Source) {
  const int fd = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                             : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  source_->file.reset(gzdopen(fd, "r"));
  if (!source_->file) throw UserError("cannot read {}: {}", name_, std::strerror(errno));
  struct stat about = {};
  if (fstat(fd, &about) == 0 && S_ISREG(about.st_mode)) source_->file_bytes = about.st_size;

  archive* const reader = source_->reader.get();
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_format_raw(reader);
  archive_read_support_format_empty(reader);
  if (archive_read_open(reader, source_.get(), nullptr, Source::read_block, nullptr) < 0) {
    throw source_->failure(name_);
  }
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader, &entry);
  if (status < 0 || archive_errno(reader) != 0) throw source_->failure(name_);
  if (status == ARCHIVE_EOF || peek().empty()) {
    throw UserError("{}: the file is empty: it ends at byte 0, before line 1", name_);
  }
}

InputFile::~InputFile() = default;

uint64_t InputFile::size_if_known() const {
  const bool plain =
      gzdirect(source_->file.get()) != 0 && archive_filter_count(source_->reader.get()) == 1;
  return plain ? source_->file_bytes : 0;
}

std::string_view InputFile::next_block() {
  const void* block = nullptr;
  size_t bytes = 0;
  la_int64_t offset = 0;
  const int status = archive_read_data_block(source_->reader.get(), &block, &bytes, &offset);
  if (status < 0) throw source_->failure(name_);
  source_->ended = status == ARCHIVE_EOF;
  return {static_cast<const char*>(block), bytes};
}

std::string_view InputFile::peek(size_t bytes) {
  if (unread_.empty() && !source_->ended) unread_ = next_block();
  if (unread_.size() >= bytes || source_->ended) return unread_;
  joined_ = std::string(unread_);
  while (joined_.size() < bytes && !source_->ended) joined_ += next_block();
  return unread_ = joined_;
}

TextInput::TextInput(InputFile& file, size_t line_limit_bytes)
    : file_(file), line_limit_bytes_(line_limit_bytes) {
  const std::string_view start = file_.peek(3);
  if (start.starts_with("\xEF\xBB\xBF")) file_.skip(3);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    const iconv_t converter = iconv_open("UTF-8", "UTF-16");
    checked(reinterpret_cast<intptr_t>(converter) == -1 ? -1 : 0, "convert from UTF-16");
    utf16_.reset(converter, iconv_close);
  }
}

UserError TextInput::error(uint64_t line, std::string_view message) const {
  return UserError("{}, line {}: {}", name(), line, message);
}

uint64_t TextInput::line_at(size_t offset) const {
  return line_number_ + std::count(text_.data() + start_, text_.data() + offset, '\n');
}

void TextInput::append_utf16() {
  const std::string_view block = file_.peek(4);  // The longest character.
  char* in = const_cast<char*>(block.data());
  size_t in_left = block.size();
  size_t out_left = 2 * block.size();
  text_.resize(text_.size() + out_left);
  char* out = text_.data() + text_.size() - out_left;
  iconv(utf16_.get(), &in, &in_left, &out, &out_left);
  text_.resize(text_.size() - out_left);
  if (in_left == block.size()) {
    throw error(line_at(text_.size()), "the UTF-16 text is cut short or damaged");
  }
  file_.skip(block.size() - in_left);
}

void TextInput::unify_line_ends(size_t from) {
  if (!after_return_ && text_.find('\r', from) == std::string::npos) return;
  char* out = text_.data() + from;
  bool after_return = after_return_;
  for (const char c : std::string_view(text_).substr(from)) {
    *out = c == '\r' ? '\n' : c;
    out += static_cast<int>(c != '\n') | static_cast<int>(!after_return);
    after_return = c == '\r';
  }
  after_return_ = after_return;
  text_.resize(static_cast<size_t>(out - text_.data()));
}

void TextInput::read_more() {
  text_.erase(0, start_);
  lines_end_ -= std::exchange(start_, 0);
  const size_t from = text_.size();
  const std::string_view block = file_.peek();
  if (block.empty()) {
    ended_ = true;
    lacked_final_newline_ = lines_end_ < text_.size();
    if (lacked_final_newline_) text_ += '\n';
  } else if (utf16_) {
    append_utf16();
  } else {
    text_ += block;
    file_.skip(block.size());
  }
  unify_line_ends(from);

  if (const size_t zero = text_.find('\0', from); zero != std::string::npos) {
    throw error(line_at(zero), "this is not text: it holds a zero byte");
  }
  const size_t first_end = std::min(text_.find('\n', from), text_.size());
  if (first_end - lines_end_ > line_limit_bytes_) {
    throw error(line_at(lines_end_), fmt::format("the line is longer than the limit of {}",
                                                 spell_size(line_limit_bytes_)));
  }
  if (first_end < text_.size()) lines_end_ = text_.rfind('\n') + 1;
}

std::string_view TextInput::peek_all(size_t limit_bytes) {
  if (file_.size_if_known() <= limit_bytes) {
    const std::string_view text = peek(limit_bytes + 2);
    if (text.size() - (lacked_final_newline_ ? 1 : 0) <= limit_bytes) return text;
  }
  throw UserError("{}: the file is longer than the limit of {}", name(), spell_size(limit_bytes));
}

std::string read_text_file(const std::string& path, size_t limit_bytes) {
  InputFile file(path);
  TextInput input(file, limit_bytes);
  const std::string_view text = input.peek_all(limit_bytes);
  if (trim(text).empty()) throw input.error(1, "the file is empty");
  return std::string(text);
}

std::string excerpt(std::string_view text) {
  constexpr size_t shown_characters = 60;
  // The user's own locale may be "C", in which nothing beyond ASCII is printable.
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t own = uselocale(utf8);
  std::string shown = "'";
  for (size_t count = 0; count < shown_characters && !text.empty(); ++count) {
    wchar_t character = 0;
    std::mbstate_t state = {};
    const size_t bytes = std::mbrtowc(&character, text.data(), text.size(), &state);
    // What takes no room could hide in a message, or turn its text around.
    const bool is_visible = bytes > 0 && bytes <= text.size() && wcwidth(character) > 0;
    shown += is_visible ? text.substr(0, bytes) : fmt::format("\\x{:02x}", uint8_t(text.front()));
    text.remove_prefix(is_visible ? bytes : 1);
  }
  uselocale(own);
  return shown + (text.empty() ? "'" : "...'");
}

}  // namespace shmlab
