#pragma once

#include <string>

#include "runtime/cuda/cuda_api.hpp"
#include "warpsmith/support/error.hpp"

namespace warpsmith::cuda {

/// Explains why the driver refused a module, with the JIT's log as notes.
Diagnostic load_failure(Result result, const std::string& image, const std::string& name,
                        const std::string& log);

}  // namespace warpsmith::cuda
