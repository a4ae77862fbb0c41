// The host side that the row kernels share.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "rows/variant.hpp"
#include "warpsmith/amdgcn/builder.hpp"
#include "warpsmith/kernels/tuning.hpp"
#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/runtime/description.hpp"

namespace warpsmith::kernels::rows {

/// A matrix of `rows` by `width`. In a call by name it may have any rank.
TensorDescription input_rows(std::string name);
TensorDescription output_rows(std::string name);
/// A vector of `width`.
TensorDescription one_row(std::string name);
/// The gradient of such a vector, whose name is "d" and the vector's.
TensorDescription gradient_of(const std::string& vector);

struct RowKernel {
  std::string name;
  std::vector<TensorDescription> tensors;  ///< The first is a matrix.
  std::vector<ScalarDescription> scalars;
  Share share;
  /// Each of these must declare the tensors and scalars in the order listed above.
  void (*build)(ptx::Builder& k, const Variant& variant);
  void (*build_gfx)(amdgcn::Builder& k, const Variant& variant) = nullptr;
  /// How many of the last tensors are stored one element at a time, and so need no alignment.
  std::size_t unaligned_outputs = 0;
  int least_sm = 80;
};

/// `kernel` must outlive the result. Its vectors are optional. `in_list` is its line in `warpsmith
/// emit --list`.
KernelDescription describe(const RowKernel& kernel, std::string summary, std::string in_list = "");

/// What a tuner may change.
struct Config {
  int team_threads;
  bool dependent_launch = true;
};

/// "256threads", and with no dependent launch, ".serial".
std::string to_string(const Config& config);

void build_gfx_rms_norm(amdgcn::Builder& k, const Variant& variant);

/// Refuses a problem that no variant serves.
Variant checked_variant(const RowKernel& kernel, const DeviceInfo& device,
                        const RowProblem& problem);

/// The signature is `start`, with all that `body` declares.
Program program_of(const std::string& name, Target target, const Signature& start,
                   const ptx::ModuleBuilder::Body& body);

/// `kernel` must outlive the returned plans.
Plan plan(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem);
Choices choices(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem);

/// The default comes first. Dependent launches are omitted if the problem forbids them.
std::vector<Config> candidates(const RowKernel& kernel, const DeviceInfo& device,
                               const RowProblem& problem);
TuningKey key_of(const RowKernel& kernel, const RowProblem& problem);

/// Returns the tuned or default variant, without a dependent launch if the options forbid it.
Variant chosen_variant(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem,
                       const RowOptions& options);

/// The problem that these operands pose.
RowProblem problem_of(const RowKernel& kernel, const KernelCall& call);

/// Plans, loads and launches.
void launch(const RowKernel& kernel, const Stream& stream, std::initializer_list<Tensor> tensors,
            std::initializer_list<Number> scalars, const RowOptions& options);

}  // namespace warpsmith::kernels::rows
