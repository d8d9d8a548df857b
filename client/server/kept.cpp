#include "client/server/kept.hpp"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <set>
#include <sstream>

#include "config/base/text.hpp"

namespace shmlab {
namespace {

constexpr int cannot_run = 127;

const passwd& nobody() {
  static const passwd* const user = getpwnam("nobody");
  if (user == nullptr) throw RunError("a server cannot run as root, and there is no user 'nobody'");
  return *user;
}

std::string search_path() {
  const char* const path = getenv("PATH");
  return path != nullptr ? path : "/usr/bin:/bin";
}

int shell_status(int status) {
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// The terminal's Ctrl-C, and a kill by our name, must leave it to do its work.
void step_aside(const char* name) {
  setsid();
  prctl(PR_SET_NAME, name);
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
}

void become(Invocation invocation) {
  const int log = open(invocation.log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  dup2(open(invocation.input.c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  for (const fs::directory_entry& open : fs::directory_iterator("/proc/self/fd")) {
    const int fd = std::stoi(open.path().filename());
    const bool stays = fd <= STDERR_FILENO || std::ranges::count(invocation.inherited_fds, fd) != 0;
    fcntl(fd, F_SETFD, stays ? 0 : FD_CLOEXEC);
  }
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::min<rlim_t>(files.rlim_max, 1 << 15);
  setrlimit(RLIMIT_NOFILE, &files);
  umask(022);
  checked(chdir(invocation.folder.c_str()), "enter " + invocation.folder.string());
  if (invocation.repeatable) checked(personality(ADDR_NO_RANDOMIZE), "turn off ASLR");
  if (invocation.unprivileged && geteuid() == 0) {
    checked(setgroups(0, nullptr) | setgid(nobody().pw_gid), "give up root's groups");
    checked(setuid(nobody().pw_uid), "become the user nobody");
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  invocation.environment.push_back("PATH=" + search_path());
  checked(execvpe(invocation.words[0].c_str(), pointers_to(invocation.words).data(),
                  pointers_to(invocation.environment).data()),
          "run " + invocation.words[0]);
}

// Orphans come to us, so each round kills a generation.
std::set<pid_t> kill_descendants() {
  std::set<pid_t> killed;
  do {
    std::istringstream children(contents_of(fmt::format("/proc/self/task/{}/children", getpid())));
    std::vector<pid_t> generation;
    for (pid_t child = 0; children >> child; kill(child, SIGKILL)) generation.push_back(child);
    for (const pid_t child : generation) waitpid(child, nullptr, 0);
    killed.insert(generation.begin(), generation.end());
  } while (waitpid(-1, nullptr, WNOHANG) >= 0);
  return killed;
}

void remove_segments_of(const std::set<pid_t>& makers, time_t since) {
  shmid_ds segment = {};
  for (int index = shmctl(0, SHM_INFO, &segment); index >= 0; --index) {
    const int id = shmctl(index, SHM_STAT, &segment);
    if (id >= 0 && makers.contains(segment.shm_cpid) && segment.shm_ctime >= since) {
      shmctl(id, IPC_RMID, nullptr);
    }
  }
}

int keep(const Invocation& invocation, pid_t owner, int report) {
  step_aside("keeper");
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const time_t began = time(nullptr) - 1;
  const pid_t child = getppid() == owner ? fork() : -1;
  if (child < 0) return cannot_run;
  if (child == 0) {
    run_program("shmlab", [&] { return become(invocation), 0; });
    _exit(cannot_run);
  }
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGCHLD);
  sigaddset(&wanted, SIGTERM);
  int status = SIGKILL;
  for (bool goes_on = write(report, &child, sizeof child) > 0; goes_on;) {
    goes_on = sigwaitinfo(&wanted, nullptr) != SIGTERM && waitpid(child, &status, WNOHANG) == 0;
  }
  std::set<pid_t> makers = kill_descendants();
  makers.insert(child);
  remove_segments_of(makers, began);
  return shell_status(status);
}

// Root's own may be closed to the unprivileged user.
fs::path temporary_folder() {
  fs::path folder = fs::canonical(fs::temp_directory_path());
  for (fs::path above = folder; geteuid() == 0 && above.has_filename();
       above = above.parent_path()) {
    if ((fs::status(above).permissions() & fs::perms::others_exec) == fs::perms::none)
      return "/tmp";
  }
  return folder;
}

int reap(pid_t pid) {
  int status = 0;
  while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  return shell_status(status);
}

}  // namespace

Kept::Kept(const Invocation& invocation) {
  std::array<int, 2> ends = {};
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  keeper_alive_ = Descriptor(ends[0]);
  const pid_t owner = getpid();
  {
    const Descriptor report(ends[1]);
    keeper_ = checked(fork(), "fork " + invocation.words[0]);
    if (keeper_ == 0) _exit(keep(invocation, owner, report.get()));
  }
  if (TEMP_FAILURE_RETRY(read(keeper_alive_.get(), &pid_, sizeof pid_)) == sizeof pid_) return;
  reap(keeper_);
  throw RunError("cannot fork {}", invocation.words[0]);
}

Kept::~Kept() {
  if (status_) return;
  kill(keeper_, SIGTERM);
  reap(keeper_);
}

std::optional<int> Kept::status(int wait_ms) {
  pollfd closed = {.fd = keeper_alive_.get(), .events = 0};
  if (!status_ && poll(&closed, 1, wait_ms) > 0) status_ = reap(keeper_);
  return status_;
}

int run_to_end(const Invocation& invocation, const std::function<void()>& tick) {
  constexpr int tick_ms = 1000;
  for (Kept program(invocation);;) {
    if (const std::optional<int> status = program.status(tick_ms)) return *status;
    if (tick) tick();
  }
}

void give_to_unprivileged(const fs::path& folder) {
  if (geteuid() != 0) return;
  const auto give = [](const fs::path& path) {
    checked(lchown(path.c_str(), nobody().pw_uid, nobody().pw_gid), "give away " + path.string());
  };
  give(folder);
  if (!fs::is_directory(folder)) return;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) give(entry);
}

bool is_on_path(std::string_view program) {
  return std::ranges::any_of(split_outside(search_path(), ':'), [&](const fs::path& folder) {
    return access((folder / program).c_str(), X_OK) == 0;
  });
}

Descriptor hold_scratch(const fs::path& path) { return lock_file(path / "held", LOCK_SH); }

Scratch::Scratch() {
  std::string name = temporary_folder() / "shmlab-server-XXXXXX";
  checked(mkdtemp(name.data()) == nullptr ? -1 : 0, "make a folder like " + name);
  path_ = name;
  write_file(path_ / "held", "");
  hold_ = hold_scratch(path_);
  janitor_ = checked(fork(), "fork");
  if (janitor_ == 0) {
    step_aside("janitor");
    close(hold_.release());
    const Descriptor alone = lock_file(path_ / "held", LOCK_EX);
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    _exit(0);
  }
  // The unprivileged user may pass through it, and nobody else.
  if (geteuid() != 0) return;
  checked(chown(name.c_str(), 0, nobody().pw_gid) | chmod(name.c_str(), 0710), "open up " + name);
}

Scratch::~Scratch() {
  close(hold_.release());
  reap(janitor_);
}

}  // namespace shmlab
