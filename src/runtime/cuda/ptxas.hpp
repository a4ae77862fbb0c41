// Runs `ptxas`, by default from the PATH. The driver's linker would avoid the need for a tool, but
// it compiles relocatable code, in which `setmaxnreg` is dropped and `wgmma` is serialized.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsmith {

/// Returns the output of `ptxas --version`. This and `run_ptxas` throw `Unavailable` if there is no
/// ptxas.
std::string ptxas_version(const std::string& program = "ptxas");

/// Extracts the CUDA release from that output, as 1000 * major + 10 * minor.
std::optional<int> release_in(std::string_view version);

struct MachineCode {
  std::string image;
  std::string log = {};  ///< The verbose log, without timings, so it is the same on every run.
};

struct PtxasOptions {
  bool line_info = false;
  std::string program = "ptxas";
  std::string only_kernel = {};  ///< If it is not empty, the module's other kernels are left out.
};

/// Assembles without writing any file. If ptxas refuses the text, the error has the log as notes.
MachineCode run_ptxas(const std::string& text, const std::string& name, const std::string& target,
                      const PtxasOptions& options);

}  // namespace warpsmith
