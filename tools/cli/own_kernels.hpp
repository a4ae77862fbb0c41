// A user's bundles and their problems, from what the user has typed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bench/own/own_kernel.hpp"
#include "commands.hpp"

namespace warpsmith::cli {

/// Whether the path is a folder or a JSON file, rather than a bundle.
bool names_cases(const std::string& path);

/// Fails if one of the options was given, for a command that has no bundle.
void require_no_bundle_options(const BundleOptions& options);

/// The files that `--fill` reads.
std::vector<std::string> fill_files(const BundleOptions& options);

/// Reads a bundle, and keeps the variants that `--variant` and `--dtype` allow.
Bundle read_own_bundle(const std::string& path, const BundleOptions& options,
                       const std::string& dtype);

/// With `--like` and no shape, the problem is that kernel's large one, or its small one.
std::unique_ptr<bench::OwnBundle> with_problem(const Bundle& bundle, const BundleOptions& options,
                                               const ProblemOptions& problem, bool is_small);

}  // namespace warpsmith::cli
