// The 8-bit GEMM's baseline. Like cuBLAS, cuBLASLt is opened with dlopen.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "bench/baselines/cublas.hpp"

namespace warpsmith::bench {

namespace cublas_lt {

inline constexpr int transpose_a = 3;
inline constexpr int a_scale_pointer = 17;
inline constexpr int b_scale_pointer = 18;
inline constexpr int fast_accumulation = 25;
inline constexpr int max_workspace_bytes = 1;

struct Heuristic {
  std::array<std::uint64_t, 8> algorithm;
  std::array<std::uint64_t, 4> rest;
};

struct Api {
  int (*create)(void**);
  int (*destroy)(void*);
  int (*create_operation)(void**, int, int);
  int (*destroy_operation)(void*);
  int (*set_operation)(void*, int, const void*, std::size_t);
  int (*create_layout)(void**, int, std::uint64_t, std::uint64_t, std::int64_t);
  int (*destroy_layout)(void*);
  int (*create_preference)(void**);
  int (*destroy_preference)(void*);
  int (*set_preference)(void*, int, const void*, std::size_t);
  int (*choose)(void*, void*, void*, void*, void*, void*, void*, int, Heuristic*, int*);
  int (*multiply)(void*, void*, const void*, const void*, void*, const void*, void*, const void*,
                  const void*, void*, void*, void*, const void*, void*, std::size_t, void*);
};

}  // namespace cublas_lt

/// c = a * b^T * scale^2, from packed e4m3 matrices to a bf16 one, by cuBLASLt's first choice.
class CublasLt {
 public:
  struct Problem {
    std::int64_t m;
    std::int64_t n;
    std::int64_t k;
    bool is_fast;
    const void* scale;  ///< One f32 on the device.
  };

  /// Throws `Unavailable` if the library is not installed, or has no kernel for the problem.
  CublasLt(const Stream& stream, const Problem& problem);

  void gemm(const Tensor& a, const Tensor& b, const Tensor& c) const;

 private:
  using Description = std::shared_ptr<void>;

  Description layout(int type, std::int64_t rows, std::int64_t columns) const;
  void choose_algorithm();

  cublas_lt::Api api_;
  Stream stream_;
  Buffer workspace_;
  cublas::Handle library_;
  Description operation_;
  std::array<Description, 3> layouts_;
  cublas_lt::Heuristic choice_ = {};
};

}  // namespace warpsmith::bench
