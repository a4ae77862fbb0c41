// Builds the CUDA programs under tests/sanitize, and runs them under `warpsmith sanitize`.
//
//   NEEDS_TOOL("nvcc");
//   const CommandResult result = sanitized({cuda_program("command/scale.cu"), "race"});
//   CHECK(has(result.err, place_of("command/scale.cu", "// The race.")));
#pragma once

#include <string>

#include "cli/running.hpp"

namespace warpsmith::test {

/// The path of a file under tests/sanitize.
std::string sanitize_source(const std::string& name);

/// Runs nvcc with exactly these arguments and an `-o` of its own, and gives that path. The result
/// is kept in the build folder until nvcc, the arguments, a file that they name, or a header beside
/// such a file changes.
std::string built_by_nvcc(const Words& arguments);

/// Builds a file under tests/sanitize with `-cudart shared -lineinfo -std=c++20`. Unless `flags`
/// has an `-arch` or a `-gencode`, it gets only PTX for sm_90a, which is quickest. `-lcuda` needs
/// no driver.
std::string cuda_program(const std::string& name, const Words& flags = {});

/// `warpsmith sanitize OPTIONS -- COMMAND`, with these NAME=VALUE settings in its environment.
CommandResult sanitized(const Words& command, const Words& options = {},
                        const Words& environment = {}, std::string_view input = "");

/// "name.cu:12", for the only line of a file under tests/sanitize that contains `marker`.
std::string place_of(const std::string& name, std::string_view marker);

}  // namespace warpsmith::test
