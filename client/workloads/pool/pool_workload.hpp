// What the workloads on the buffer pool share: the pool's first contents, and its part in results.
#pragma once

#include "client/harness/input_settings.hpp"
#include "client/harness/workload.hpp"
#include "client/workloads/pool/settings.hpp"
#include "client/workloads/pool/warm_pool.hpp"
#include "shm/buffers/user.hpp"

namespace shmlab {

class PoolWorkload : public Workload {
 public:
  explicit PoolWorkload(const RunContext& context);

  void initialise() override;
  void summarise(const Summary& summary) const override;
  std::string meaning_of(const Place& place) const override;

 protected:
  virtual std::string name_of(PageTag page) const;
  // For `prewarm`: at most as many pages as the pool has buffers.
  virtual std::vector<Resident> warm_contents() const = 0;
  // For that: what a long run of these requests leaves, under the pool's policy.
  std::vector<Resident> settle(const RequestSource& source) const;
  // Each client calls this before it starts.
  void prepare(BufferUser& user, const Process& process) const;

  const Settings& settings_;
  const BufferPool& pool_;
  const PageInput& input_;
  const IoTimes io_times_;
  const Relation input_relation_;

 private:
  std::vector<Resident> first_contents() const;

  bool pool_is_shared_;
};

}  // namespace shmlab
