#include "daemon/server/names.hpp"

#include "config/base/text.hpp"

namespace shmlab::sim {
namespace {

constexpr size_t lines_named = 2000;  // The totals of structures leave out the rest.

// In these, a compare-and-exchange that changes its word has taken an LWLock.
bool acquires_lwlock(const std::string& function) {
  return function.starts_with("LWLockAcquire") || function == "LWLockConditionalAcquire" ||
         function == "LWLockAttemptLock";
}

template <typename Numbers>
std::string array_of(const Numbers& numbers) {
  std::string text;
  for (const uint64_t number : numbers) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", static_cast<int64_t>(number));
  }
  return fmt::format("unnest('{{{}}}'::int8[]) AS key", text);
}

}  // namespace

ServerNames::ServerNames(Bench& bench, const Guest& postmaster, const Caches& caches,
                         const Profile& profile)
    : caches_(caches), profile_(profile), uses_(profile.uses.begin(), profile.uses.end()) {
  std::ranges::sort(uses_, {}, &Used::first);
  read_symbols(bench.server().files().install / "symbols", postmaster.box->load_offset);
  for (const Line* line : hottest_lines(caches, lines_named)) {
    worst_uses_[line].first.address = reinterpret_cast<uint64_t>(caches.address_of(*line));
  }
  std::set<uint64_t> addresses;
  for (const auto& [key, use] : uses_) {
    if (use.bytes_before_swap && acquires_lwlock(function_at(key.code[0])))
      lock_words_[key.address] = *use.bytes_before_swap;
    if (use.spin_time > 0) addresses.insert(key.address);
    const auto worst = worst_uses_.find(caches.line_at(reinterpret_cast<void*>(key.address)));
    if (worst != worst_uses_.end() && use.time_lost >= worst->second.second.time_lost)
      worst->second = {key, use};
  }
  for (const auto& [line, worst] : worst_uses_) addresses.insert(worst.first.address);
  const GuestMemory::Region segment =
      std::ranges::max(postmaster.regions, {}, [](const auto& region) { return region->size(); });
  segment_end_ = reinterpret_cast<uint64_t>(segment->data() + segment->size());
  ask(bench, reinterpret_cast<uint64_t>(segment->data()), addresses);
}

// Lines of nm: "ADDRESS TYPE NAME". gcc adds such as ".part.0" to a name.
void ServerNames::read_symbols(const fs::path& file, uint64_t load_offset) {
  for (const std::string& line : lines_of(contents_of(file))) {
    const std::vector<std::string> fields = split_outside(line, ' ');
    if (fields.size() != 3) continue;
    functions_[std::stoull(fields[0], nullptr, 16) + load_offset] =
        lower_case(fields[1]) == "t" ? fields[2].substr(0, fields[2].find('.')) : "";
  }
}

// Empty for code in a library.
std::string ServerNames::function_at(uint64_t code) const {
  const auto after = functions_.lower_bound(code);
  return after == functions_.begin() ? "" : std::prev(after)->second;
}

void ServerNames::ask(Bench& bench, uint64_t segment_start, const std::set<uint64_t>& addresses) {
  std::string statements = fmt::format(
      "SET statement_timeout = 0;"
      "SELECT 'allocation', off + {}, name, allocated_size FROM pg_shmem_allocations"
      " WHERE name IS NOT NULL AND off IS NOT NULL;",
      segment_start);
  std::set<uint64_t> lock_bytes;
  for (const auto& [key, swaps] : profile_.swaps) {
    if (acquires_lwlock(function_at(key.code[0]))) lock_bytes.insert(key.address);
  }
  const auto call = [&](const char* function, const std::set<uint64_t>& keys) {
    statements += fmt::format(
        "CREATE FUNCTION pg_temp.{0}(int8) RETURNS text AS 'shmlab_names' LANGUAGE C;"
        "SELECT '{0}', key, pg_temp.{0}(key) FROM {1};",
        function, array_of(keys));
  };
  if (bench.has_names()) call("tranche_name", lock_bytes), call("place_name", addresses);
  for (const std::string& line : bench.server().sql("SET synchronous_commit = off;" + statements)) {
    const std::vector<std::string> row = split_outside(line, '\t');
    if (row.size() < 3) continue;
    const auto key = static_cast<uint64_t>(std::atoll(row[1].c_str()));
    if (row[0] == "tranche_name") tranches_[key] = row[2];
    if (row[0] == "place_name") places_[key] = {row[2], row.back()};
    if (row[0] == "allocation") allocations_[key] = {row[2], std::stoull(row.back())};
  }
}

std::optional<std::string> ServerNames::tranche_at(uint64_t address) const {
  const auto word = lock_words_.find(address);
  const auto tranche = word != lock_words_.end() ? tranches_.find(word->second) : tranches_.end();
  return tranche != tranches_.end() ? std::optional(tranche->second) : std::nullopt;
}

ServerNames::Place ServerNames::place_of(uint64_t address) const {
  const auto known = places_.find(address);
  const std::optional<std::string> tranche = tranche_at(address);
  if (known != places_.end() && (!tranche || known->second.structure != "PGPROC"))
    return known->second;
  if (tranche) return {"LWLock " + *tranche, "LWLock " + *tranche};
  if (address >= segment_end_) return {"dynamic shared memory", "dynamic shared memory"};
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin())
    return {"semaphores and segment header", "semaphores and segment header"};
  const auto& [start, allocation] = *std::prev(after);
  const auto& [name, bytes] = allocation;
  // What has no name of its own, such as a hash table's entries, follows what it belongs to.
  if (address - start >= bytes) return {"after " + name, "after " + name};
  return {name, fmt::format("{} +{}", name, address - start)};
}

// A guest logs one access to a line, not each, so nothing is said of false sharing.
void ServerNames::describe(const Line& line, Explanation::Line& entry) const {
  const Profile::Key& key = worst_uses_.at(&line).first;
  entry.name = place_of(key.address).name;
  entry.fields = {entry.name};
  // One function tries a lock for the others, which are the ones that people know.
  const size_t first =
      acquires_lwlock(function_at(key.code[1])) && acquires_lwlock(function_at(key.code[0])) ? 1
                                                                                             : 0;
  entry.code = function_at(key.code.at(first));
  const std::string caller = function_at(key.code.at(first + 1));
  if (!entry.code.empty() && !caller.empty()) entry.code += " from " + caller;
}

std::optional<std::string> ServerNames::structure_of(const Line& line) const {
  const auto worst = worst_uses_.find(&line);
  if (worst == worst_uses_.end()) return {};
  return place_of(worst->second.first.address).structure;
}

Waits ServerNames::waits() const {
  Waits waits;
  for (const auto& [label, wait] : profile_.waits) {
    waits.add_sleeps(label, static_cast<double>(wait.sleeps), static_cast<double>(wait.time),
                     static_cast<double>(wait.client_time));
  }
  for (const auto& [key, swaps] : profile_.swaps) {
    const auto tranche = tranches_.find(key.address);
    if (tranche == tranches_.end() || !acquires_lwlock(function_at(key.code[0]))) continue;
    waits.lock(tranche->second).acquires += static_cast<double>(swaps.count);
    waits.lock(tranche->second).contended += static_cast<double>(swaps.after_waiting);
  }
  for (const auto& [key, use] : uses_) {
    const std::optional<std::string> tranche = tranche_at(key.address);
    if (use.spin_time <= 0) continue;
    LockUse& lock =
        waits.lock(tranche ? *tranche : "spinlock in " + place_of(key.address).structure);
    const auto time = static_cast<double>(use.spin_time);
    lock.spins += static_cast<double>(use.spins);
    lock.sleeps += static_cast<double>(use.naps);
    lock.wait_ns += time;
    lock.spinlock_wait_ns += tranche ? time : 0;
    waits.add_client_time(lock.name,
                          tranche ? TimeShare::Kind::inner_spinlock : TimeShare::Kind::lock,
                          key.by_client ? time : 0);
  }
  return waits;
}

}  // namespace shmlab::sim
