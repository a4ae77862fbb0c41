// The library's kernels, as the command line, the demo and the benchmark see them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/kernels/gemm.hpp"

namespace warpsmith::bench {

using Shape = std::vector<std::int64_t>;

struct Problem {
  Type dtype;
  Shape shape;
  std::optional<kernels::GemmConfig> config = {};  ///< In place of the heuristic's choice.
};

/// "4096x4096".
std::string to_string(const Shape& shape);

/// Puts one launch on the workload's stream, and owns the buffers that it uses.
using Launcher = std::function<void()>;

struct Contenders {
  Launcher ours;
  Launcher baseline;  ///< Null if there is none, or only bench/against_pytorch.py has one.
};

/// One problem of one kernel, with random inputs.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Runs the kernel once, and throws unless its output matches a float64 reference.
  virtual void verify() = 0;

  /// Each call makes a new set of buffers, which the two launchers share.
  virtual Contenders new_buffer_set() = 0;

  /// The bytes that one launch must move, and its arithmetic if that is what bounds it.
  virtual double bytes() const = 0;
  virtual double flops() const = 0;
};

/// What `tune` and a tuning file know a problem by.
struct GemmTask {
  kernels::GemmProblem problem;
  kernels::Epilogue epilogue;
};

inline constexpr std::string_view no_baseline = "none";

struct LibraryKernel {
  std::string_view name;
  std::string_view summary;
  std::string_view shape_names;  ///< "MxNxK"
  std::string_view baseline;
  Problem large;  ///< What `emit` prints unless told otherwise.
  Problem small;  ///< Ragged, and quick on the CPU device.
  std::vector<Problem> suite;
  Plan (*plan)(const DeviceInfo&, const Problem&);
  std::unique_ptr<Workload> (*workload)(const Stream&, const Problem&);
  GemmTask (*gemm_task)(const Problem&) = nullptr;  ///< Null if it has nothing to tune.
  bool has_amdgcn = false;
};

LibraryKernel attention_entry();
LibraryKernel attention_causal_entry();
LibraryKernel gemm_entry();
LibraryKernel gemm_swiglu_entry();
LibraryKernel gemm_fp8_entry();
LibraryKernel gemm_fp8_promoted_entry();
LibraryKernel grouped_gemm_entry();
LibraryKernel rms_norm_entry();
LibraryKernel rms_norm_residual_entry();
LibraryKernel rms_norm_backward_entry();
LibraryKernel layer_norm_entry();
LibraryKernel softmax_entry();
LibraryKernel swiglu_entry();
LibraryKernel vector_add_entry();
LibraryKernel map_entry();
LibraryKernel reduce_entry();
LibraryKernel histogram_entry();
LibraryKernel tiled_gemm_entry();

std::span<const LibraryKernel> catalog();

}  // namespace warpsmith::bench
