#include "client/cli/output.hpp"

#include <fcntl.h>
#include <poll.h>

#include <cstdlib>
#include <filesystem>

#include "config/base/descriptor.hpp"

namespace shmlab {
namespace {

namespace fs = std::filesystem;

void write_all(int fd, std::string_view text, const std::string& name) {
  while (!text.empty()) {
    const ssize_t written = write(fd, text.data(), text.size());
    if (written < 0 && (errno == EINTR || errno == EAGAIN)) {
      pollfd writable = {.fd = fd, .events = POLLOUT};
      poll(&writable, 1, -1);
      continue;
    }
    text.remove_prefix(static_cast<size_t>(checked(written, "write " + name)));
  }
}

// With symbolic links followed, even to a file that does not exist.
fs::path target_of(fs::path path) {
  constexpr int links_max = 40;
  std::error_code error;
  for (int links = 0; links < links_max && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

// A new file beside the target, which goes away unless it is renamed.
struct TempFile {
  explicit TempFile(const std::string& target)
      : path(fs::path(target).replace_filename(".shmlab-XXXXXX")),
        file(mkostemp(path.data(), O_CLOEXEC)) {}
  TempFile(const TempFile&) = delete;
  TempFile& operator=(const TempFile&) = delete;
  ~TempFile() {
    if (file) unlink(path.c_str());
  }

  std::string path;
  Descriptor file;
};

}  // namespace

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); }

bool wants_colour() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string_view(value != nullptr ? value : "");
  };
  return isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

bool is_same_file(const std::string& path, const std::string& other) {
  std::error_code error;
  if (path.empty() || other.empty()) return false;
  if (fs::equivalent(path, other, error)) return true;
  const auto whole = [&](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(target_of(name), error), error);
  };
  return whole(path) == whole(other) && !error;
}

OutputFile::OutputFile(const std::string& path) : path_(path), target_(target_of(path)) {
  const auto refuse = [&](int cause) {
    throw UserError("cannot write {}: {}", path, strerror(cause));
  };
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) refuse(EISDIR);
    if (access(path.c_str(), W_OK) != 0) refuse(errno);
    if (!S_ISREG(status.st_mode)) return;
  } else if (errno != ENOENT) {
    refuse(errno);
  }
  if (const TempFile trial(target_); !trial.file) refuse(errno);
}

void OutputFile::save(std::string_view text) const {
  const std::string action = "write " + path_;
  struct stat status = {};
  if (stat(path_.c_str(), &status) != 0) {
    const mode_t mask = umask(0);
    umask(mask);
    status.st_mode = S_IFREG | (0666 & ~mask);
  }
  if (!S_ISREG(status.st_mode)) {  // A pipe or a device cannot be replaced.
    const Descriptor file(checked(open(path_.c_str(), O_WRONLY | O_CLOEXEC), action));
    return write_all(file.get(), text, path_);
  }
  const TempFile draft(target_);
  write_all(checked(draft.file.get(), action), text, path_);
  fchmod(draft.file.get(), status.st_mode & 0777);
  checked(fsync(draft.file.get()), action);
  checked(rename(draft.path.c_str(), target_.c_str()), action);
}

}  // namespace shmlab
