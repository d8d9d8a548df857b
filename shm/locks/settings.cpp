#include "shm/locks/settings.hpp"

#include "config/settings/run_settings.hpp"

namespace shmlab {

const Module spinlock_module = {
    .title = locks_title,
    .settings = {&setting::spinlock},
    .releases = {{"9.3", &setting::spinlock, "tas"}, {"9.4", &setting::spinlock, "ttas"}}};

const Module lwlock_module = {.title = locks_title,
                              .uses = {&spinlock_module},
                              .settings = {&setting::lwlock},
                              .releases = {{"9.3", &setting::lwlock, "spinlock"},
                                           {"9.5", &setting::lwlock, "atomic-spinlist"},
                                           {"9.6", &setting::lwlock, "atomic-listwalk"},
                                           {"12", &setting::lwlock, "atomic-late-clear"},
                                           {"14", &setting::lwlock, "atomic"},
                                           {"best", &setting::lwlock, "distributed"},
                                           {"9.3", &setting::padding, "32"},
                                           {"9.6", &setting::padding, "128"}}};

const Module latch_module = {
    .title = locks_title,
    .settings = {&setting::latch},
    .releases = {{"9.3", &setting::latch, "signal"}, {"14", &setting::latch, "maybe-sleeping"}}};

}  // namespace shmlab
