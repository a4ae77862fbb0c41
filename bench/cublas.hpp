// The GEMM's baseline. cuBLAS is opened with dlopen, so nothing else depends on it.
#pragma once

#include <cstddef>
#include <memory>

#include "warpsmith/runtime/device.hpp"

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

struct Api {
  int (*create)(void**);
  int (*destroy)(void*);
  int (*set_stream)(void*, void*);
  int (*set_workspace)(void*, void*, std::size_t);
  int (*gemm)(void*, int, int, int, int, int, const void*, const void*, int, int, const void*, int,
              int, const void*, void*, int, int, int, int);
};

/// What NVIDIA recommends for Hopper. With less, cuBLAS passes over some of its kernels.
inline constexpr std::size_t workspace_bytes = std::size_t{32} << 20U;

void check(int status, std::string_view action);

}  // namespace cublas

class Cublas {
 public:
  /// Throws `Unavailable` if the library is not installed.
  explicit Cublas(const Stream& stream);

  /// c = a * b^T, for packed bf16 or f16 matrices.
  void gemm(const Tensor& a, const Tensor& b, const Tensor& c) const;

 private:
  cublas::Api api_;
  Buffer workspace_;
  std::shared_ptr<void> handle_;
};

}  // namespace warpsmith::bench
