#include "config/settings/module.hpp"

namespace shmlab {

#define WORKLOAD(spec) extern const WorkloadSpec spec;
#include "client/workloads/list.def"
#undef WORKLOAD

const std::vector<const WorkloadSpec*>& all_workloads() {
  static const std::vector<const WorkloadSpec*> list = {
#define WORKLOAD(spec) &spec,
#include "client/workloads/list.def"
  };
  return list;
}

}  // namespace shmlab
