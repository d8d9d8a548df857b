// Where the programs find each other and their files, in a build tree or once installed.
#pragma once

#include <string>
#include <string_view>

namespace shmlab {

std::string daemon_program();
std::string simulator_program();
// Holds the guests' runtime and toolchain, and what names things in a real server.
std::string guest_folder();

// The folder of "studies" or of "machines".
std::string data_folder(std::string_view kind);

}  // namespace shmlab
