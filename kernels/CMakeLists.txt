# The kernels see the public headers only, as any user's kernel would.
add_library(warpsmith_kernels STATIC
  attention/attention.cpp
  attention/consumer.cpp
  attention/kernel.cpp
  attention/matrix_ring.cpp
  attention/output_store.cpp
  attention/pipelines.cpp
  attention/schedule.cpp
  attention/signature.cpp
  attention/softmax.cpp
  common.cpp
  gemm/config.cpp
  gemm/cost_model.cpp
  gemm/epilogues.cpp
  gemm/fragment_view.cpp
  gemm/heuristic.cpp
  gemm/input_reader.cpp
  gemm/launch.cpp
  gemm/mfma_kernel.cpp
  gemm/mma_kernel.cpp
  gemm/output.cpp
  gemm/plan.cpp
  gemm/signature.cpp
  gemm/slice_loader.cpp
  gemm/split_k.cpp
  gemm/step_identity.cpp
  gemm/tile_schedule.cpp
  gemm/tile_store.cpp
  gemm/tma_operand.cpp
  gemm/tuning.cpp
  gemm/unused_rows.cpp
  gemm/variant.cpp
  gemm/wgmma_consumer.cpp
  gemm/wgmma_kernel.cpp
  gemm/wgmma_producer.cpp
  gfx_parts.cpp
  hopper_parts.cpp
  portable/histogram.cpp
  portable/map.cpp
  portable/reduce.cpp
  portable/tiled_gemm.cpp
  rows/constants.cpp
  rows/elements.cpp
  rows/gfx_rms_norm.cpp
  rows/layer_norm.cpp
  rows/plan.cpp
  rows/reduction.cpp
  rows/rms_norm.cpp
  rows/rms_norm_backward.cpp
  rows/rms_norm_backward_kernels.cpp
  rows/softmax.cpp
  rows/swiglu.cpp
  rows/team.cpp
  rows/transfers.cpp
  rows/variant.cpp
  tuning.cpp)
# The tuning file is no kernel, and uses the private reader and writer of files.
set(tuning_file ${PROJECT_SOURCE_DIR}/src/tuning/tuning_file.cpp)
target_sources(warpsmith_kernels PRIVATE ${tuning_file})
set_source_files_properties(${tuning_file} PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)
warpsmith_configure(warpsmith_kernels)
warpsmith_share_precompiled(warpsmith_kernels)
target_link_libraries(warpsmith_kernels
  PUBLIC warpsmith_amdgcn_lift warpsmith_ptx_lift warpsmith_runtime warpsmith_tile
  PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
