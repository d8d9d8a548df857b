#include "daemon/guest/guests.hpp"

#include <csignal>

namespace shmlab::sim {
namespace {

// What the host spends, as measured on a 2-core virtual machine.
constexpr Nanoseconds turn_cost = 15 * microsecond;
constexpr Nanoseconds entry_cost = 200;
constexpr uint64_t access_cost = 3;

// Start-up does a little more or less work from run to run, for example with the length of a
// number that it prints. While untimed, that moves no clock.
constexpr Nanoseconds untimed_turn = microsecond;

Word doorbell_of(Guest& guest) { return {&guest.doorbell, sizeof guest.doorbell}; }

std::span<const uint64_t> keys_of(const GuestMailbox& box) {
  return {box.keys, box.request == request_block ? box.key_count : 0};
}

Descriptor make_world() {
  Descriptor file(checked(memfd_create("guests", MFD_CLOEXEC), "make the guests' memory"));
  checked(ftruncate(file.get(), sizeof(GuestWorld)), "size the guests' memory");
  return file;
}

}  // namespace

std::string Guest::name() const {
  return fmt::format("{} {}", *box->role != 0 ? box->role : "process", guest_pid_of(number));
}

std::string Guest::activity() const {
  if (!is_waiting()) return memory.spinning_at ? "spins" : "runs";
  if (naps) return "sleeps within a spin loop";
  return fmt::format("waits in {}{}{}", box->call, *box->wait != 0 ? " for " : "", box->wait);
}

Guests::Guests(const Machine& machine, Options options)
    : options_(std::move(options)),
      fork_time_(std::llround(machine.fork_ns)),
      world_file_(make_world()),
      world_memory_(sizeof(GuestWorld), PROT_READ | PROT_WRITE, MAP_SHARED, world_file_.get()),
      world_(reinterpret_cast<GuestWorld*>(world_memory_.bytes().data())),
      by_number_(guests_max),
      computer_(machine, guests_max, options_.seed, options_.remote_cpus),
      player_(computer_, machine) {
  computer_.caches().share(memory_.range());
  world_->cpus = machine.cpu_count();
  world_->access_ps = player_.access_ps();
  world_->seed = options_.seed;
  options_.tally.copy(world_->tally, sizeof world_->tally - 1);
}

size_t Guests::start(Invocation invocation, bool is_remote) {
  if (world_->guest_count == guests_max)
    throw RunError("the guests have started too many processes");
  const uint32_t number = world_->guest_count++;
  invocation.repeatable = true;
  invocation.inherited_fds = {world_file_.get(), memory_.guests_socket()};
  // At one width, so that the stack lies at one address.
  invocation.environment.push_back(fmt::format("{}={:5} {:5} {:5}", GUEST_VARIABLE,
                                               world_file_.get(), memory_.guests_socket(), number));
  GuestMailbox& box = world_->mailboxes[number];
  box.alive = true;
  Program& program = programs_.emplace_back(Program{std::make_unique<Kept>(invocation), is_remote});
  box.host_pid = program.kept->pid();
  program.first = &add(number, programs_.size() - 1, nullptr, nullptr);
  return programs_.size() - 1;
}

// Without a process, it is one itself.
Guest& Guests::add(uint32_t number, size_t program, Guest* process, Guest* parent) {
  Guest& guest = guests_.emplace_back(Guest{number, static_cast<uint32_t>(guests_.size()),
                                            &world_->mailboxes[number], program, process, parent});
  by_number_[number] = &guest;
  if (process == nullptr) guest.process = &guest;
  guest.box->host_pid = guest.process->box->host_pid;
  std::optional<uint32_t> cpu;
  if (programs_[program].is_remote) cpu = world_->cpus + remote_count_++ % options_.remote_cpus;
  computer_.add_process(
      [this, &guest] {
        try {
          live(guest);
        } catch (const LostGuest& lost) {
          throw LostGuest("{} {}", guest.name(), lost.what());
        }
      },
      cpu);
  return guest;
}

void Guests::run(Nanoseconds until, Nanoseconds cost_max) {
  cost_max_ = cost_max;
  computer_.run(until, UINT64_MAX);
}

void Guests::live(Guest& guest) {
  while (take_turn(guest)) {
    // From now on, since a wake-up that is due after the guest's try may be played before its
    // sleep.
    guest.doorbell = 0;
    for (const uint64_t key : keys_of(*guest.box)) waiters_[key].push_back(&guest);
    if (guest.box->request == request_map) {
      const GuestMemory::Region region = memory_.receive(guest.box->subject.value);
      guest.process->regions.insert(region);
      guest.box->reply = reinterpret_cast<uint64_t>(region->data());
      continue;  // Its log is empty.
    }
    play_log(guest);
    if (guest.box->request == request_exit) {
      let_go(*guest.box, guest.process == &guest);
      return end(guest, false);
    }
    serve(guest);
  }
  end(guest, true);
}

bool Guests::take_turn(Guest& guest) {
  if (!guest.process->box->alive) return false;
  GuestMailbox& box = *guest.box;
  box.now = now();
  box.cpu = computer_.current_cpu();
  box.node = computer_.current_node();
  if (box.now >= guest.alarm_at) {
    box.signals |= uint64_t{1} << (SIGALRM - 1);
    guest.alarm_at = guest.alarm_interval > 0 ? box.now + guest.alarm_interval : cpu::forever;
  }
  if (!give_turn(*world_, box)) return false;
  uint64_t accesses = box.subject.work;
  for (const GuestEntry& entry : std::span(box.log, box.entry_count)) {
    player_.expect(entry);
    accesses += entry.work;
  }
  cost_ +=
      turn_cost + box.entry_count * entry_cost + static_cast<Nanoseconds>(accesses * access_cost);
  if (cost_ >= cost_max_) cost_max_ = cpu::forever, computer_.halt();
  return true;
}

void Guests::play_log(Guest& guest) {
  GuestMailbox& box = *guest.box;
  for (const GuestEntry& entry : std::span(box.log, box.entry_count)) {
    if (is_timed()) player_.work(guest.memory, entry.work);
    entry.event >= event_wake ? obey(guest, entry)
                              : void(box.reply = player_.play(guest.memory, entry));
  }
  is_timed() ? player_.work(guest.memory, box.subject.work) : computer_.compute(untimed_turn);
}

void Guests::obey(Guest& guest, const GuestEntry& entry) {
  Guest& process = *guest.process;
  const auto other = static_cast<uint32_t>(entry.address);
  switch (static_cast<GuestEvent>(entry.event)) {
    case event_wake:
      guest.box->reply = wake(entry.address, entry.value);
      return;
    case event_signal:
      if (by_number_[other] != nullptr) signal(*by_number_[other], static_cast<int>(entry.value));
      return;
    case event_timer:
      process.alarm_at =
          entry.value > 0 ? now() + static_cast<Nanoseconds>(entry.value) : cpu::forever;
      process.alarm_interval = static_cast<Nanoseconds>(entry.address);
      return;
    case event_fork:
      add(other, guest.program, nullptr, &process).regions = process.regions;
      if (is_timed()) computer_.system_call(fork_time_);
      return;
    case event_thread:
      add(other, guest.program, &process, nullptr);
      return;
    case event_unmap:
      std::erase_if(process.regions, [&](const GuestMemory::Region& region) {
        return reinterpret_cast<uint64_t>(region->data()) == entry.address;
      });
      return;
    default:
      if (options_.on_line) options_.on_line(guest, {guest.box->text + entry.value, entry.bytes});
  }
}

void Guests::serve(Guest& guest) {
  GuestMailbox& box = *guest.box;
  if (box.request == request_spin) box.reply = player_.spin(guest.memory, box.subject);
  if (box.request == request_block) box.reply = block(guest);
  if (box.request == request_flush && is_timed()) {
    sleep(guest, [&] { computer_.sleep_for(options_.flush_time, {}); });
  }
}

bool Guests::block(Guest& guest) {
  GuestMailbox& box = *guest.box;
  if (options_.is_client) guest.memory.is_client = options_.is_client(guest);
  const Nanoseconds deadline = box.timeout < 0 ? cpu::forever : now() + box.timeout;
  const Nanoseconds until = std::min(deadline, guest.alarm_at);
  guest.waits_for_ever = deadline == cpu::forever;
  guest.naps = guest.memory.spinning_at && box.key_count == 0 && box.timeout >= 0;
  if (guest.naps && is_timed()) longest_nap_ = std::max(longest_nap_, box.timeout);
  if (box.signals != 0) guest.doorbell = 1;
  if (box.key_count == 1 &&
      box.keys[0] >> GUEST_SHARED_BITS == GUEST_SHARED_BASE >> GUEST_SHARED_BITS) {
    guest.memory.slept_for = guest.memory.last_tried;
  }
  sleep(guest, [&] {
    computer_.wait(doorbell_of(guest), 0, until == cpu::forever ? until : until - now(), {});
  });
  guest.waits_for_ever = guest.naps = false;
  for (const uint64_t key : keys_of(box)) std::erase(waiters_[key], &guest);
  const bool has_answer = programs_[guest.program].is_remote && guest.doorbell != 0;
  if (has_answer && is_timed()) computer_.sleep_for(options_.remote_round_trip, {});
  return guest.doorbell == 0 && now() >= deadline;
}

void Guests::sleep(Guest& guest, const std::function<void()>& asleep) {
  guest.waiting_since = now();
  asleep();
  note_wait(guest);
  guest.waiting_since = -1;
  if (!guest.naps) guest.memory.spinning_at.reset();
}

void Guests::note_wait(const Guest& guest) {
  if (!profile_) return;
  if (guest.naps) return player_.note_nap(*guest.memory.spinning_at, guest.waiting_since);
  const std::string_view label = *guest.box->wait != 0 ? guest.box->wait : guest.box->call;
  auto wait = profile_->waits.find(label);
  if (wait == profile_->waits.end()) wait = profile_->waits.emplace(label, Profile::Wait{}).first;
  const Nanoseconds time =
      std::max<Nanoseconds>(now() - std::max(guest.waiting_since, profile_->opened_at), 0);
  wait->second.sleeps += guest.waiting_since >= profile_->opened_at ? 1 : 0;
  wait->second.time += time;
  wait->second.client_time += guest.memory.is_client ? time : 0;
}

void Guests::end(Guest& guest, bool was_killed) {
  guest.box->alive = false;
  guest.regions.clear();
  wake(guest_end_key(guest.number), UINT64_MAX);
  if (guest.process != &guest) return;
  if (guest.parent != nullptr) signal(*guest.parent, SIGCHLD);
  // It has told nobody that its sockets have closed.
  for (size_t each = 0; was_killed && each < guests_.size(); ++each) ring(guests_[each]);
  Program& program = programs_[guest.program];
  if (program.first != &guest) return;
  while (!program.status) program.status = program.kept->status(-1);
  computer_.halt();
}

uint64_t Guests::wake(uint64_t key, uint64_t count) {
  const auto found = waiters_.find(key);
  if (found == waiters_.end() || found->second.empty()) return 0;
  // Ringing takes time, in which the list may change.
  std::vector<Guest*>& waiting = found->second;
  const std::vector<Guest*> woken(
      waiting.begin(), waiting.begin() + std::min<ptrdiff_t>(std::min<uint64_t>(count, guests_max),
                                                             std::ssize(waiting)));
  waiting.erase(waiting.begin(), waiting.begin() + std::ssize(woken));
  for (Guest* guest : woken) ring(*guest);
  return woken.size();
}

void Guests::ring(Guest& guest) {
  if (std::exchange(guest.doorbell, 1) == 0 && guest.is_waiting())
    computer_.wake(doorbell_of(guest), 1, {});
}

void Guests::signal(Guest& process, int number) {
  process.box->signals |= uint64_t{1} << (number - 1);
  ring(process);
}

void Guests::begin_profile() {
  profile_ = {.opened_at = now()};
  player_.record_in(&*profile_);
  computer_.caches().reset_counts();
}

Profile Guests::end_profile() {
  for (const Guest& guest : guests_) {
    if (guest.is_waiting()) note_wait(guest);
  }
  player_.record_in(nullptr);
  return *std::exchange(profile_, std::nullopt);
}

}  // namespace shmlab::sim
