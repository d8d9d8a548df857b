#include "config/base/paths.hpp"

#include <filesystem>

namespace shmlab {
namespace {

namespace fs = std::filesystem;

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

// A build tree keeps all programs in one folder, with a link named "data" to config/.
bool in_build_tree() { return fs::is_symlink(program_folder() / "data"); }

// Programs are installed in PREFIX/bin, and the simulator in PREFIX/libexec/shmlab.
fs::path prefix() {
  const fs::path above = program_folder().parent_path();
  return above.filename() == "libexec" ? above.parent_path() : above;
}

}  // namespace

std::string daemon_program() { return program_folder() / "shmlabd"; }

std::string simulator_program() {
  return (in_build_tree() ? program_folder() : prefix() / "libexec/shmlab") / "shmlab-sim";
}

std::string guest_folder() {
  return in_build_tree() ? program_folder() / "daemon/guest" : prefix() / "libexec/shmlab/guest";
}

std::string data_folder(std::string_view kind) {
  return (in_build_tree() ? program_folder() / "data" : prefix() / "share/shmlab") / kind;
}

}  // namespace shmlab
