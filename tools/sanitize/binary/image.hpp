// The PTX in a program's device code. An *image* is what CUDA's loading calls take: the wrapper
// that nvcc registers, a fat binary, a cubin, or PTX text.
//
// Both functions throw an `Error` that says what to change. Its kind is `target` if the image has
// no PTX that the target can run, as for CUDA_ERROR_NO_BINARY_FOR_GPU. Any other kind means that
// the image is damaged or too large.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/support/target.hpp"

namespace warpsmith::sanitize {

/// The one module that the driver would load.
struct ModuleText {
  std::string ptx;
  std::vector<Diagnostic> warnings = {};  ///< For the caller to report.
};

ModuleText ptx_in(std::string_view image, Target target);

/// The same for a call that gives no size, such as `cuModuleLoadData` or `__cudaRegisterFatBinary`.
/// It reads only memory that is mapped. Text must end with a NUL.
ModuleText ptx_at(const void* image, Target target);

}  // namespace warpsmith::sanitize
