#pragma once

#include "commands.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith::cli {

/// The bundle of a library kernel. It has variants if several shapes or configurations are wanted.
Bundle library_bundle(const CompileOptions& options);

}  // namespace warpsmith::cli
