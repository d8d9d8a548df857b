#include "shm/notify/settings.hpp"

#include "shm/notify/queue.hpp"

namespace shmlab {

const Module notify_queue_module = {
    .title = notify_title,
    .uses = {&procarray_module, &latch_module},
    .settings = {&setting::notify, &setting::slots, &setting::queue_pages, &setting::cleanup_pages},
    .releases = {{"9.3", &setting::notify, "broadcast"},
                 {"13", &setting::notify, "lazy"},
                 {"19", &setting::notify, "channel"},
                 {"9.3", &setting::slots, "all"},
                 {"13", &setting::slots, "list"}},
    .part = make_part<notify::Queue>};

}  // namespace shmlab
