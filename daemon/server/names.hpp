// A profile's addresses in PostgreSQL's words. The server itself is asked, after the window,
// through module/names.c and pg_shmem_allocations.
#pragma once

#include "daemon/guest/guests.hpp"
#include "daemon/model/explain.hpp"
#include "daemon/server/bench.hpp"
#include "daemon/server/waits.hpp"

namespace shmlab::sim {

class ServerNames final : public LineNames {
 public:
  ServerNames(Bench& bench, const Guest& postmaster, const Caches& caches, const Profile& profile);

  void describe(const Line& line, Explanation::Line& entry) const override;
  std::optional<std::string> structure_of(const Line& line) const override;
  Waits waits() const;

 private:
  using Used = std::pair<Profile::Key, Profile::Use>;
  struct Place {
    std::string structure;
    std::string name;
  };

  void read_symbols(const fs::path& file, uint64_t load_offset);
  std::string function_at(uint64_t code) const;
  void ask(Bench& bench, uint64_t segment_start, const std::set<uint64_t>& addresses);
  std::optional<std::string> tranche_at(uint64_t address) const;
  Place place_of(uint64_t address) const;

  const Caches& caches_;
  const Profile& profile_;
  std::vector<Used> uses_;                     // In the order of their keys.
  std::map<uint64_t, std::string> functions_;  // By where they start.
  std::map<uint64_t, uint64_t> lock_words_;    // With the bytes before each.
  std::map<uint64_t, std::string> tranches_;   // By those bytes.
  std::map<uint64_t, Place> places_;           // Those that the module knows.
  std::map<uint64_t, std::pair<std::string, uint64_t>> allocations_;  // With their sizes.
  std::map<const Line*, Used> worst_uses_;  // Of the lines that have been asked about.
  uint64_t segment_end_ = 0;
};

}  // namespace shmlab::sim
