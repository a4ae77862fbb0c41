// What runs on an NVIDIA GPU. `sm` is its compute capability: 90 for Hopper.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith::cuda {

/// The GPU's architecture name, with all its features, such as "sm_80" or "sm_90a".
std::string architecture_of(int sm);

/// Returns the GPU's architecture if the spec knows it. Otherwise returns the newest earlier target
/// without a suffix, since such PTX runs on every later GPU.
std::string target_for(int sm);

/// Whether machine code for `target` runs on a GPU of that architecture.
bool runs_on(std::string_view target, std::string_view architecture);

}  // namespace warpsmith::cuda
