// As much of HIP as these sources need, so that they compile with no ROCm.
#pragma once

#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256)))
#define DEVICE __attribute__((device))
#define SHARED __attribute__((shared))

template <class T, int size>
using Vector = T __attribute__((ext_vector_type(size)));

DEVICE inline unsigned thread() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE inline unsigned block() { return __builtin_amdgcn_workgroup_id_x(); }
DEVICE inline unsigned global_thread() { return block() * 256 + thread(); }

DEVICE inline void synchronize() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
