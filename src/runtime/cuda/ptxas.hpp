// The `ptxas` on the PATH. The driver's linker would need no tool, but it compiles relocatable
// code, in which `setmaxnreg` is dropped and `wgmma` serialized.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsmith {

/// All that it says of its release. Each throws `Unavailable` if there is no ptxas.
std::string ptxas_version();

/// The CUDA release that such a text names, numbered as the driver numbers its own.
std::optional<int> release_in(std::string_view version);

struct MachineCode {
  std::string image;
  std::string log = {};  ///< Verbose, and the same on every run.
};

/// It writes no file. A refusal carries the log as notes.
MachineCode run_ptxas(const std::string& text, const std::string& name, const std::string& target,
                      bool line_info);

}  // namespace warpsmith
