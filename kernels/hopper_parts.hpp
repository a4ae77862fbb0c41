// Small pieces that the warp-specialized kernels share.
#pragma once

#include "warpsmith/ptx/hopper.hpp"

namespace warpsmith::kernels {

/// The warp's index in its block, in a form that ptxas keeps in uniform registers.
Reg uniform_warp_index(ptx::Builder& k);

/// Runs `body` in one lane of the warp.
void in_elected_lane(ptx::Builder& k, const ptx::Builder::Body& body);

}  // namespace warpsmith::kernels
