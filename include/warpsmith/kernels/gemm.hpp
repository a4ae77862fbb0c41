// C[M, N] = epilogue(A[M, K] * B[N, K]^T), summed in f32, on sm_80 and later.
//
// A and B are bf16 or f16 with any strides, or on sm_90a and sm_100a, e4m3 or e5m2 with aligned
// rows. C is bf16, f16 or f32. All three may have a leading batch dimension. Each size is anything
// below 2^31. With a B of rank 2, `gemm` also takes an A of any rank, as a linear layer does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "warpsmith/kernels/epilogue.hpp"
#include "warpsmith/kernels/tuning.hpp"
#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels {

/// Which dimension of an operand has stride 1: K, or else M or N.
enum class Major : std::uint8_t { k, mn };

struct GemmProblem {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  Type dtype = bf16;
  std::optional<Type> out_dtype = {};  ///< By default `dtype`, or bf16 for an 8-bit one.
  Major a_major = Major::k;
  Major b_major = Major::k;
  std::optional<std::int64_t> batches = {};  ///< If set, the tensors have rank 3.

  /// A power of two, in bytes, that divides the addresses and outer strides of A and B, or for
  /// `out_alignment`, of C. An alignment of one element allows any strides. The default is that of
  /// packed tensors.
  std::optional<int> alignment = {};
  std::optional<int> out_alignment = {};

  /// Hopper's tensor cores keep only 14 bits of a sum of 8-bit floats. Unless this is set, the
  /// partial sum is added to a true f32 sum after every 128 terms, which is slower. Blackwell's
  /// keep as many as for 16-bit operands, so there it changes nothing.
  bool fast_accumulation = false;

  /// From sm_90 on, the kernel sets itself up while the one before it ends, and lets the next one
  /// do the same. Clear this to launch it in plain stream order, whatever the configuration says.
  bool dependent_launch = true;

  /// Whether A and B have a scale for each 128 terms, as gemm_fp8_blockwise.hpp describes.
  bool has_block_scales = false;
};

/// How the kernel for sm_90a or for sm_100a divides the work. The tile is that of one block.
struct GemmConfig {
  int tile_m = 128;
  int tile_n = 256;
  int multicast = 1;        ///< Blocks that are adjacent along M, and share their loads of B.
  int splits = 1;           ///< Blocks that share a tile, and each take a part of K.
  bool is_swapped = false;  ///< Computes the transpose, so that a small M is the tile's width.
  int multicast_a = 1;      ///< Blocks that are adjacent along N, and share their loads of A.
  /// A stage's depth along K in 16-bit elements. It holds twice as many 8-bit elements.
  int slice_k = 64;
  /// With `splits`, blocks first take whole tiles, and split only those of a last, partial wave.
  bool splits_last_wave = false;
  /// Two warpgroups alternate whole tiles, so that one's epilogue overlaps the other's main loop.
  bool is_ping_pong = false;
  bool dependent_launch = true;
  /// On Blackwell, two blocks that are adjacent along M multiply together, and each holds half of
  /// their B. The multicasts then count pairs.
  bool is_paired = false;

  friend bool operator==(const GemmConfig&, const GemmConfig&) = default;
};

/// "128x256", and then where they apply: ".k128", ".pair", ".multicast2" or ".multicast2x2",
/// ".split4", ".last_wave", ".swapped", ".ping_pong", and ".serial" for no dependent launch.
std::string to_string(const GemmConfig& config);

/// All configurations that support the problem: the default, then the others, the most promising
/// first. Each is also valid with `dependent_launch` cleared. Empty if the problem needs the
/// mma.sync or the MFMA kernel.
std::vector<GemmConfig> gemm_candidates(const DeviceInfo& device, const GemmProblem& problem,
                                        const Epilogue& epilogue = {});

/// The kernel takes the tensors a, b and c, and then the epilogue's inputs. `config` must be a
/// candidate, and is by default the first. Throws, with the reason, for an unsupported problem.
Plan plan_gemm(const DeviceInfo& device, const GemmProblem& problem, const Epilogue& epilogue = {},
               const std::optional<GemmConfig>& config = {});

struct GemmOptions {
  Epilogue epilogue = {};
  std::vector<Tensor> tensors = {};  ///< The epilogue's input tensors.
  std::vector<Number> scalars = {};
  bool fast_accumulation = false;
  const Tuning* tuning = nullptr;
  bool dependent_launch = true;
  /// For `grouped_gemm`: a second launch sets the rows of C that are in no group to 0.
  bool zero_unused_rows = false;
};

/// Derives the problem from the tensors that a plan's kernel takes: matrices, or batches of them.
GemmProblem gemm_problem(const Tensor& a, const Tensor& b, const Tensor& c);

/// Plans, loads and launches. With a `b` of rank 2, `a` is [..., K] and `c` is [..., N], and their
/// leading dimensions fold into M. The epilogue's tensors broadcast along leading dimensions.
void gemm(const Stream& stream, const Tensor& a, const Tensor& b, const Tensor& c,
          const GemmOptions& options = {});

/// Its options are the steps of `epilogues`, in order, and "fast_accumulation".
KernelDescription describe_gemm();

}  // namespace warpsmith::kernels
