// What a kernel declares about its launch, and the checks that follow from it on every device.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "warpsmith/runtime/device.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith {

/// The most that any launch may pass.
inline constexpr std::size_t max_parameters = 256;

struct EntryPoint {
  struct Parameter {
    std::string name;
    std::size_t size;
    Type type = b8;  ///< Bits, unless it is declared as one number.
  };

  std::string name;
  std::vector<Parameter> parameters = {};
  std::optional<Dim3> required_block = {};
  std::optional<Dim3> largest_block = {};
  std::optional<Dim3> required_cluster = {};
  std::uint32_t static_shared_bytes = 0;
  std::optional<Target> amd_target = {};  ///< Empty for PTX.
};

struct ModuleContents {
  std::string name;
  std::vector<EntryPoint> entry_points;
  std::string gfx_target = {};  ///< Empty for PTX.
  bool has_variables = false;   ///< In global memory, so that each load must have its own.
  bool prints_by_trap = false;
  bool has_own_stack = false;      ///< It declares local memory, or makes calls.
  bool uses_fp8 = false;           ///< It has AMD's instructions on 8-bit floats.
  bool needs_other_files = false;  ///< So its text alone does not tell what code it is.

  /// Throws, naming those that there are, if there is none of that name.
  const EntryPoint& entry_point(std::string_view kernel) const;
  /// Throws unless the module is in this target's language, and if that is AMDGCN, for this target.
  /// `whose` names what has the target.
  void require_target(const std::string& target, const std::string& whose) const;
};

ModuleContents read_contents(const std::string& text, const std::string& name);

/// "gemm.ptx": what messages call a program's text.
std::string file_name_of(const Program& program);

/// Checks all but the grid. Returns `config`, with the kernel's own cluster size if it gives none.
LaunchConfig checked_block(const EntryPoint& entry, const DeviceInfo& device, LaunchConfig config);
void check_grid(const EntryPoint& entry, const LaunchConfig& config);
void check_parameters(const EntryPoint& entry, std::span<const ParameterBytes> parameters);

/// Whether a parameter would read the bits of an argument of this type as another kind of number.
/// Signs do not count: compilers declare an int as .u32.
bool is_misread(const EntryPoint& entry, std::size_t parameter, Type argument);
std::string describe_misreading(const EntryPoint& entry, std::size_t parameter, Type argument);

}  // namespace warpsmith
