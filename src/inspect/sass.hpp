// Reads NVIDIA's machine code through `nvdisasm`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "inspect/loops.hpp"

namespace warpsmith::inspection {

/// Each kernel's code by its name, followed by the functions that it calls, and without padding.
using Sass = std::map<std::string, std::vector<MachineInstruction>>;

/// Sets each instruction's PTX line if the cubin has line information. Throws `Unavailable` if
/// nvdisasm is missing, or cannot read the cubin.
Sass read_sass(const std::string& cubin, const std::string& nvdisasm = "nvdisasm");

Successors successors_in_sass(const std::vector<MachineInstruction>& code);

}  // namespace warpsmith::inspection
