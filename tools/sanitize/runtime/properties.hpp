#pragma once

namespace warpsmith::sanitize::runtime {

/// Fills in a cudaDeviceProp, whose layout depends on CUDA's major version.
void get_properties(void* properties, int device, int major);

}  // namespace warpsmith::sanitize::runtime
