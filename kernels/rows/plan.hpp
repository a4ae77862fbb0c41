// The host side that the row kernels share.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "variant.hpp"
#include "warpsmith/amdgcn/builder.hpp"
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
  void (*build_gfx)(amdgcn::Builder& k, const Variant& variant) = nullptr;
};

void build_gfx_rms_norm(amdgcn::Builder& k, const Variant& variant);

/// Refuses a problem that no variant serves.
Variant checked_variant(const RowKernel& kernel, const DeviceInfo& device,
                        const RowProblem& problem);

/// Its grid has a team for each row. It binds the symbols `rows` and `width`.
Signature signature_of(const RowKernel& kernel, const Variant& variant);

Program build_program(const std::string& name, ptx::Target target, Signature signature,
                      const ptx::ModuleBuilder::Body& body);

/// The plan refers to `kernel`.
Plan plan(const RowKernel& kernel, const DeviceInfo& device, const RowProblem& problem);

/// The problem that these operands pose.
RowProblem problem_of(const RowKernel& kernel, std::initializer_list<Tensor> tensors);

/// Plans, loads and launches.
void launch(const RowKernel& kernel, const Stream& stream, std::initializer_list<Tensor> tensors,
            std::initializer_list<Number> scalars = {});

}  // namespace warpsmith::kernels::rows
