// What a kernel declares about its launch, and the checks that follow from it on every device.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/modules/bounded_waits.hpp"
#include "warpsmith/runtime/device.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith {

/// The most parameters that a launch can pass.
inline constexpr std::size_t max_parameters = 256;
inline constexpr std::uint32_t max_block_threads = 1024;

struct ModuleContents {
  std::string name;
  std::vector<EntryPoint> entry_points;
  std::string gfx_target = {};  ///< Empty for PTX.
  bool has_variables = false;   ///< It has data that can change, so each load needs its own copy.
  bool prints_by_trap = false;
  bool has_own_stack = false;      ///< It declares local memory, or makes calls.
  bool uses_fp8 = false;           ///< It uses AMD's instructions for 8-bit floats.
  bool needs_other_files = false;  ///< It includes files, so its text alone does not identify it.
  std::vector<std::string> variables = {};  ///< Those that the host can read and write.
  std::vector<BoundedWait> bounded_waits = {};

  std::vector<std::string> kernel_names() const;
  /// Throws, listing the module's kernels, if none has that name.
  const EntryPoint& entry_point(std::string_view kernel) const;
  /// Throws, listing the module's variables, if none has that name.
  void require_variable(std::string_view variable) const;
  /// Throws unless the module is in the target's language and, for AMDGCN, is written for that
  /// target. `whose` names the owner of the target in the message.
  void require_target(const std::string& target, const std::string& whose) const;
};

ModuleContents read_contents(const std::string& text, const std::string& name);

/// The name that messages use for a program's text, such as "gemm.ptx".
std::string file_name_of(const Program& program);

/// Validates everything except the grid. Returns `config`, with the kernel's required cluster size
/// if `config` gives none.
LaunchConfig checked_block(const EntryPoint& entry, const DeviceInfo& device, LaunchConfig config);
void check_grid(const EntryPoint& entry, const LaunchConfig& config);
void check_parameters(const EntryPoint& entry, std::span<const ParameterBytes> parameters);
/// All three checks.
LaunchConfig checked_launch(const EntryPoint& entry, const DeviceInfo& device,
                            const LaunchConfig& config, std::span<const ParameterBytes> parameters);

/// Whether a parameter would read the bits of an argument of this type as another kind of number.
/// Signedness is ignored, because compilers declare an int as .u32.
bool is_misread(const EntryPoint& entry, std::size_t parameter, Type argument);
std::string describe_misreading(const EntryPoint& entry, std::size_t parameter, Type argument);

}  // namespace warpsmith
