// A file's kernels as a runtime sees them: through the metadata.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "amdgcn/analysis/program.hpp"
#include "warpsmith/support/geometry.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::amdgcn {

/// A wavefront has at most 8,191 KiB of scratch memory, which its 64 lanes share.
inline constexpr std::uint32_t most_scratch_bytes = 8191 * 1024 / 64;

struct KernelMetadata {
  struct Argument {
    /// The runtime fills in hidden arguments, and the caller passes only the others.
    bool is_hidden() const { return value_kind.starts_with("hidden_"); }

    std::string name;  ///< Compilers omit the name.
    std::string value_kind;
    std::uint32_t offset;
    std::uint32_t size;
    Type type;  ///< u64 for a buffer, and otherwise bits unless `.type_name` is a numeric type.
  };

  std::string name;
  std::string label;  ///< Names the kernel's code and its descriptor.
  std::vector<Argument> arguments = {};
  std::uint32_t argument_bytes = 0;
  std::uint32_t lds_bytes = 0;
  std::uint32_t most_threads = 0;
  std::optional<Dim3> required_size = {};

  // These only inform tools. The hardware allocates what the descriptor says.
  std::uint32_t vector_registers = 0;  ///< The VGPRs and the AGPRs together.
  std::optional<std::uint32_t> agprs = {};
  std::uint32_t sgprs = 0;
  std::uint32_t spilled_vgprs = 0;
  std::uint32_t spilled_sgprs = 0;
};

/// Returns the OpenCL `.type_name` for an argument of this type, or "" for a bits type.
std::string_view argument_type_name(Type type);

/// Whether the instruction reads or writes the GPU's own 8-bit floats.
constexpr bool uses_fp8(std::string_view mnemonic) {
  return std::ranges::any_of(std::array{"_fp8", "_bf8", "_f8f6f4"}, [&](const char* part) {
    return mnemonic.find(part) != std::string_view::npos;
  });
}

/// Throws the first error that the assembler would report, or that is found in the descriptors or
/// the metadata. Waits and hazards are not checked.
Program read_loadable_program(std::string text, std::string name);

/// `program` must come from `read_loadable_program`.
std::vector<KernelMetadata> kernels_of(const Program& program);

}  // namespace warpsmith::amdgcn
