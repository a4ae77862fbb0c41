// The steps that write a piece as C++.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "amdgcn/analysis/yaml.hpp"
#include "amdgcn/builder/state.hpp"
#include "amdgcn/lift/layout.hpp"
#include "support/syntax/cpp_writer.hpp"

namespace warpsmith::amdgcn {

// lift_instruction.cpp

std::string integer_value(std::int64_t value);
/// `Value("text")`.
std::string text_value(std::string_view text);

/// Whether the builder allocates these registers. It does not allocate named ones such as vcc.
bool is_allocated(const Registers& registers);

/// The step's operands, without any flag that was read as a register, such as `a16`.
std::vector<const Operand*> operands_of(const Step& step, Gpu gpu);

/// The last operand of a branch, or null.
const Operand* target_of(const Step& step);

struct OperandNames {
  std::function<std::string(const Registers&)> registers;
  std::string target;  ///< The C++ name of a branch's label.
};

/// `v_add_f32(v1, v2, v3, {.clamp = true})`.
std::string lift_instruction(const Step& step, Gpu gpu, const OperandNames& names);

// lift_launch.cpp

/// One value of the metadata, and the block that contains it.
struct Metadata {
  Place block;
  Yaml value;
};

/// Writes the calls that make the builder's descriptor and metadata match the file's. `built`
/// starts with the kernel's registers, and is updated to mirror the effect of each call.
void lift_launch(const Descriptor& descriptor, const Metadata& metadata, int code_object_version,
                 KernelState& built, CppWriter& out);

/// Writes a call of `method` for each key of the map that differs from `built`, except `skipped`.
void lift_metadata(const Metadata& map, const Fields& built, std::string_view skipped,
                   std::string_view method, CppWriter& out);

// lift_code.cpp

/// Records the symbols used by the piece's expressions, and by its branches to other pieces.
void mention_operands(const Piece& piece, Gpu gpu, Layout& layout);

/// Writes the statements of a kernel, or of a function if `metadata` is null.
void lift_code(const Piece& piece, const Program& program, const Layout& layout,
               const Metadata* metadata, CppWriter& out);

}  // namespace warpsmith::amdgcn
