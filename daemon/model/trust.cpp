#include "daemon/model/trust.hpp"

namespace shmlab::sim {

std::string_view error_on(Evidence evidence) {
  switch (evidence) {
    case Evidence::lock_benchmarks:
      return "On published lock benchmarks that it was not fitted to, the model's median error is "
             "17%, and from 12% to 66% by machine.";
    case Evidence::queue_benchmarks:
      return "On published queue benchmarks that it was not fitted to, the model's median error is "
             "194%: 82% on one machine and 378% on the other.";
    case Evidence::servers:
      return "Against real servers, the model's median error is 41%, and 1 point in 10 is off by "
             "over 115%.";
    case Evidence::real_code:
      return "Against 16 published points from one real server, the model's median error is 33%, "
             "and its worst 119%.";
    case Evidence::none:
      break;
  }
  return "Predictions of this kind of work have not been checked against real machines.";
}

}  // namespace shmlab::sim
