// The `ptxas` on the PATH. The driver's linker would need no tool, but it compiles relocatable
// code, in which `setmaxnreg` is dropped and `wgmma` serialized.
#pragma once

#include <string>

namespace warpsmith {

/// All that it says of its release. Each throws `Unavailable` if there is no ptxas.
std::string ptxas_version();

/// The machine code. It writes no file. A refusal carries the log as notes.
std::string run_ptxas(const std::string& text, const std::string& name, const std::string& target,
                      bool line_info);

}  // namespace warpsmith
