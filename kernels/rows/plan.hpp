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
#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::kernels::rows {

enum class Role : std::uint8_t { input, vector, output };

struct Operand {
  std::string name;
  Role role;
};

/// Its parameters are those of a `Team`, then those of each operand, then the scalars.
struct RowKernel {
  std::string name;
  std::vector<Operand> operands;  ///< The first is a matrix.
  std::vector<ScalarSpec> scalars;
  Share share;
  void (*build)(ptx::Builder& k, const Variant& variant);
  void (*build_gfx)(amdgcn::Builder& k, Signature& signature, const Variant& variant) = nullptr;
};

/// What a tuner may change.
struct Config {
  int team_threads;
  bool dependent_launch = true;
};

/// "256threads", and with no dependent launch, ".serial".
std::string to_string(const Config& config);

void build_gfx_rms_norm(amdgcn::Builder& k, Signature& signature, const Variant& variant);

/// Refuses a problem that no variant serves.
Variant checked_variant(const RowKernel& kernel, const DeviceInfo& device,
                        const RowProblem& problem);

/// Its grid has a team for each row. It binds the symbols `rows` and `width`.
Signature signature_of(const RowKernel& kernel, const Variant& variant);

Program build_program(const std::string& name, ptx::Target target, Signature signature,
                      const ptx::ModuleBuilder::Body& body);

/// Plans refer to `kernel`.
Plan plan(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem);
Choices choices(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem);

/// The default first. None has a dependent launch that the problem forbids.
std::vector<Config> candidates(const RowKernel& kernel, const DeviceInfo& device,
                               const RowProblem& problem);
TuningKey key_of(const RowKernel& kernel, const RowProblem& problem);

/// The default or the tuned one, with no dependent launch that the options forbid.
Variant chosen_variant(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem,
                       const RowOptions& options);

/// The problem that these operands pose.
RowProblem problem_of(const RowKernel& kernel, std::initializer_list<Tensor> tensors);

/// Plans, loads and launches.
void launch(const RowKernel& kernel, const Stream& stream, std::initializer_list<Tensor> tensors,
            std::initializer_list<Number> scalars, const RowOptions& options);

}  // namespace warpsmith::kernels::rows
