// Holds our declarations of the CUDA driver and of cuBLAS to NVIDIA's headers, where they exist.
#include "harness/harness.hpp"

#ifdef WARPSMITH_HAS_CUDA_HEADERS

#include <cstddef>

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>

#include "bench/baselines/cublas_lt.hpp"
#include "runtime/convention.hpp"
#include "runtime/cuda/cuda_context.hpp"
#include "runtime/gpu/gpu_calls.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("our CUDA declarations agree with NVIDIA's headers") {
  const cuda::Driver ours;
#define CHECK_DRIVER_FUNCTION(name, ...) CHECK_CONVENTION(ours.name, ::name);
  WARPSMITH_CUDA_FUNCTIONS(CHECK_DRIVER_FUNCTION)

  CHECK(cuda::error_out_of_memory == CUDA_ERROR_OUT_OF_MEMORY);
  CHECK(cuda::error_unsupported_ptx_version == CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
  CHECK(cuda::device_multiprocessor_count == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  CHECK(cuda::device_l2_cache_size == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  CHECK(cuda::device_compute_capability_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  CHECK(cuda::device_compute_capability_minor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  CHECK(cuda::device_max_shared_memory_optin ==
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  CHECK(cuda::function_static_shared_bytes == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  CHECK(cuda::function_max_dynamic_shared_bytes == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  CHECK(cuda::host_memory_mapped == CU_MEMHOSTALLOC_DEVICEMAP);
  CHECK(cuda::jit_error_log == CU_JIT_ERROR_LOG_BUFFER);
  CHECK(cuda::jit_error_log_size == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  CHECK(cuda::jit_info_log == CU_JIT_INFO_LOG_BUFFER);
  CHECK(cuda::jit_info_log_size == CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES);
  CHECK(cuda::jit_verbose == CU_JIT_LOG_VERBOSE);
  CHECK(cuda::function_local_bytes == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  CHECK(stream_non_blocking == CU_STREAM_NON_BLOCKING);
  CHECK(error_not_ready == CUDA_ERROR_NOT_READY);
  CHECK(error_capture_unsupported == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  CHECK(error_capture_implicit == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  CHECK(cuda::jit_line_info == CU_JIT_GENERATE_LINE_INFO);
  CHECK(capture_relaxed == CU_STREAM_CAPTURE_MODE_RELAXED);
  CHECK(cuda::tensor_map_tf32 == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32);
  CHECK(cuda::launch_cooperative == CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
  CHECK(cuda::launch_cluster_dimension == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
  CHECK(cuda::launch_programmatic_serialization ==
        CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
  CHECK(capture_thread_local == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
}

TEST_CASE("our CUDA structures agree with NVIDIA's headers") {
  CHECK(sizeof(cuda::LaunchAttribute) == sizeof(CUlaunchAttribute));
  CHECK(offsetof(cuda::LaunchAttribute, value) == offsetof(CUlaunchAttribute, value));
  CHECK(sizeof(cuda::LaunchConfig) == sizeof(CUlaunchConfig));
  CHECK(offsetof(cuda::LaunchConfig, block) == offsetof(CUlaunchConfig, blockDimX));
  CHECK(offsetof(cuda::LaunchConfig, shared_bytes) == offsetof(CUlaunchConfig, sharedMemBytes));
  CHECK(offsetof(cuda::LaunchConfig, stream) == offsetof(CUlaunchConfig, hStream));
  CHECK(offsetof(cuda::LaunchConfig, attributes) == offsetof(CUlaunchConfig, attrs));
  CHECK(offsetof(cuda::LaunchConfig, attribute_count) == offsetof(CUlaunchConfig, numAttrs));
  CHECK(sizeof(TensorMap) == sizeof(CUtensorMap));

  CHECK(cuda::tensor_map_type({.dtype = u8}) == CU_TENSOR_MAP_DATA_TYPE_UINT8);
  CHECK(cuda::tensor_map_type({.dtype = s32}) == CU_TENSOR_MAP_DATA_TYPE_INT32);
  CHECK(cuda::tensor_map_type({.dtype = f16}) == CU_TENSOR_MAP_DATA_TYPE_FLOAT16);
  CHECK(cuda::tensor_map_type({.dtype = f32}) == CU_TENSOR_MAP_DATA_TYPE_FLOAT32);
  CHECK(cuda::tensor_map_type({.dtype = bf16}) == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16);
  CHECK(cuda::tensor_map_swizzle({.swizzle = Swizzle::none}) == CU_TENSOR_MAP_SWIZZLE_NONE);
  CHECK(cuda::tensor_map_swizzle({.swizzle = Swizzle::bytes32}) == CU_TENSOR_MAP_SWIZZLE_32B);
  CHECK(cuda::tensor_map_swizzle({.swizzle = Swizzle::bytes128}) == CU_TENSOR_MAP_SWIZZLE_128B);
#if CUDA_VERSION >= 12080
  CHECK(cuda::tensor_map_type({.sub_byte = SubByte::b4x16}) ==
        CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B);
  CHECK(cuda::tensor_map_type({.sub_byte = SubByte::b6x16_p32}) ==
        CU_TENSOR_MAP_DATA_TYPE_16U6_ALIGN16B);
  CHECK(cuda::tensor_map_swizzle({.atom = SwizzleAtom::bytes32}) ==
        CU_TENSOR_MAP_SWIZZLE_128B_ATOM_32B);
  CHECK(cuda::tensor_map_swizzle({.atom = SwizzleAtom::bytes64}) ==
        CU_TENSOR_MAP_SWIZZLE_128B_ATOM_64B);
#endif
}

TEST_CASE("our cuBLAS declarations agree with NVIDIA's headers") {
  namespace cublas = bench::cublas;
  const cublas::Api ours = {};
  CHECK_CONVENTION(ours.get_property, cublasGetProperty);
  CHECK_CONVENTION(ours.create, cublasCreate_v2);
  CHECK_CONVENTION(ours.destroy, cublasDestroy_v2);
  CHECK_CONVENTION(ours.set_stream, cublasSetStream_v2);
  CHECK_CONVENTION(ours.set_workspace, cublasSetWorkspace_v2);
  // The header overloads this one, so naming our parameters is what picks it.
  using Gemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                  int, const void*, const void*, cudaDataType, int, const void*,
                                  cudaDataType, int, const void*, void*, cudaDataType, int,
                                  cublasComputeType_t, cublasGemmAlgo_t);
  CHECK(convention(ours.gemm) == convention(decltype(static_cast<Gemm>(cublasGemmEx))()));
  CHECK(cublas::major_version == MAJOR_VERSION);
  CHECK(cublas::minor_version == MINOR_VERSION);
  CHECK(cublas::patch_level == PATCH_LEVEL);
  CHECK(cublas::as_is == CUBLAS_OP_N);
  CHECK(cublas::transposed == CUBLAS_OP_T);
  CHECK(cublas::type_bf16 == CUDA_R_16BF);
  CHECK(cublas::compute_f32 == CUBLAS_COMPUTE_32F);
  CHECK(cublas::default_algorithm == CUBLAS_GEMM_DEFAULT);
  CHECK(cublas::type_f16 == CUDA_R_16F);
  CHECK(cublas::type_f32 == CUDA_R_32F);
  CHECK(cublas::type_e4m3 == CUDA_R_8F_E4M3);
}

TEST_CASE("our cuBLASLt declarations agree with NVIDIA's headers") {
  namespace lt = bench::cublas_lt;
  const lt::Api ours = {};
  CHECK_CONVENTION(ours.create, cublasLtCreate);
  CHECK_CONVENTION(ours.destroy, cublasLtDestroy);
  CHECK_CONVENTION(ours.create_operation, cublasLtMatmulDescCreate);
  CHECK_CONVENTION(ours.destroy_operation, cublasLtMatmulDescDestroy);
  CHECK_CONVENTION(ours.set_operation, cublasLtMatmulDescSetAttribute);
  CHECK_CONVENTION(ours.create_layout, cublasLtMatrixLayoutCreate);
  CHECK_CONVENTION(ours.destroy_layout, cublasLtMatrixLayoutDestroy);
  CHECK_CONVENTION(ours.create_preference, cublasLtMatmulPreferenceCreate);
  CHECK_CONVENTION(ours.destroy_preference, cublasLtMatmulPreferenceDestroy);
  CHECK_CONVENTION(ours.set_preference, cublasLtMatmulPreferenceSetAttribute);
  CHECK_CONVENTION(ours.choose, cublasLtMatmulAlgoGetHeuristic);
  CHECK_CONVENTION(ours.multiply, cublasLtMatmul);
  CHECK(lt::transpose_a == CUBLASLT_MATMUL_DESC_TRANSA);
  CHECK(lt::a_scale_pointer == CUBLASLT_MATMUL_DESC_A_SCALE_POINTER);
  CHECK(lt::b_scale_pointer == CUBLASLT_MATMUL_DESC_B_SCALE_POINTER);
  CHECK(lt::fast_accumulation == CUBLASLT_MATMUL_DESC_FAST_ACCUM);
  CHECK(lt::max_workspace_bytes == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES);
  CHECK(sizeof(lt::Heuristic) == sizeof(cublasLtMatmulHeuristicResult_t));
  CHECK(offsetof(cublasLtMatmulHeuristicResult_t, algo) == 0);
}

}  // namespace
}  // namespace warpsmith::test

#else

TEST_CASE("our CUDA declarations agree with NVIDIA's headers") {
  warpsmith::test::announce_skip("the CUDA toolkit's headers are not installed");
}

#endif
