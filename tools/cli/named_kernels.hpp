// The library's kernels and their problems, from what the user has typed.
#pragma once

#include <string>

#include "commands.hpp"
#include "warpsmith/runtime/preset.hpp"

namespace warpsmith::cli {

/// A bare word names a kernel, unless there is a file of that name and no such kernel.
bool names_a_file(const std::string& source);

/// Fails if `--dtype` or `--shape` was given, for a command whose source is a file.
void require_no_problem(const ProblemOptions& problem);

const PresetKernel& find_kernel(const std::string& name);

/// Returns `problem` with the type and shape overridden by any that the options give.
KernelProblem apply(const ProblemOptions& options, const PresetKernel& kernel,
                    KernelProblem problem);

/// A library kernel's variant for the problem, which is by default its large one.
Program build_kernel(const std::string& name, const std::string& target,
                     const ProblemOptions& problem);

}  // namespace warpsmith::cli
