// The GEMM's baseline. cuBLAS is opened with dlopen, so nothing else depends on it.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/runtime/cuda_host.hpp"
#include "warpsmith/runtime/shared_library.hpp"

namespace warpsmith::bench {

namespace cublas {

inline constexpr int as_is = 0;
inline constexpr int transposed = 1;
inline constexpr int type_f32 = 0;
inline constexpr int type_f16 = 2;
inline constexpr int type_bf16 = 14;
inline constexpr int type_e4m3 = 28;
inline constexpr int compute_f32 = 68;
inline constexpr int default_algorithm = -1;
inline constexpr int major_version = 0;
inline constexpr int minor_version = 1;
inline constexpr int patch_level = 2;

struct Api {
  int (*get_property)(int, int*);
  int (*create)(void**);
  int (*destroy)(void*);
  int (*set_stream)(void*, void*);
  int (*set_workspace)(void*, void*, std::size_t);
  int (*gemm)(void*, int, int, int, int, int, const void*, const void*, int, int, const void*, int,
              int, const void*, void*, int, int, int, int);
};

/// The size that NVIDIA recommends for Hopper. With less, cuBLAS skips some of its kernels.
inline constexpr std::size_t workspace_bytes = std::size_t{32} << 20U;

void check(int status, std::string_view action);

/// The copies of "libcublas" or "libcublasLt" that pip has installed for `python3`. On a machine
/// with PyTorch and no CUDA toolkit there are no others, and the loader does not know of these.
std::vector<std::string> files_from_pip(const std::string& name);

/// Searches the loader's path, the toolkit and pip, in that order. Throws `Unavailable` on failure.
SharedLibrary open_library(const std::string& name, const std::string& purpose);

/// Such as "13.1.0", or nothing if cuBLAS is not installed.
std::optional<std::string> version();

/// A handle of either library. It belongs to the context that is current as it is made, and that
/// context must be current for each later call.
class Handle {
 public:
  Handle(const Device& device, int (*create)(void**), int (*destroy)(void*));

  void* get() const { return handle_.get(); }
  const CudaContext& context() const { return context_; }

 private:
  CudaContext context_;
  std::shared_ptr<void> handle_;
};

}  // namespace cublas

class Cublas {
 public:
  /// Throws `Unavailable` if the library is not installed.
  explicit Cublas(const Stream& stream);

  /// c = a * b^T, for packed bf16 or f16 matrices.
  void gemm(const Tensor& a, const Tensor& b, const Tensor& c) const;

 private:
  cublas::Api api_;
  Stream stream_;
  Buffer workspace_;
  cublas::Handle handle_;
};

}  // namespace warpsmith::bench
