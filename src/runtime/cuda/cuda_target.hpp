// What runs on an NVIDIA GPU. `sm` is its compute capability: 90 for Hopper.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith::cuda {

/// The GPU's own name, with all its features: "sm_80", "sm_90a".
std::string architecture_of(int sm);

/// The same if the spec knows it. Otherwise the newest target before it that has no suffix, since
/// such PTX runs on every later GPU.
std::string target_for(int sm);

/// Whether machine code for `target` runs on a GPU of that architecture.
bool runs_on(std::string_view target, std::string_view architecture);

}  // namespace warpsmith::cuda
