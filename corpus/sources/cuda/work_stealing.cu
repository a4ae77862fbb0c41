// Cluster launch control, and a bulk store.
// Build: nvcc sm_100
#include <cuda/ptx>
using namespace cuda::ptx;

__global__ void steal(int* stolen) {
  __shared__ uint4 response;
  __shared__ uint64_t done;
  st_bulk(&response, sizeof(response), n32_t<0>());
  mbarrier_init(&done, 1);
  clusterlaunchcontrol_try_cancel(&response, &done);
  mbarrier_arrive_expect_tx(sem_relaxed, scope_cta, space_shared, &done, sizeof(response));
  while (!mbarrier_test_wait_parity(&done, 0)) {
  }
  if (clusterlaunchcontrol_query_cancel_is_canceled(response)) {
    *stolen = clusterlaunchcontrol_query_cancel_get_first_ctaid_x<int>(response);
  }
}
