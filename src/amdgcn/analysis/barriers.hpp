#pragma once

#include <vector>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

/// Says for each step that is an `s_barrier` whether LDS may be read before another barrier
/// follows. If not, a write to LDS can still be waited for at the later barrier.
std::vector<bool> barriers_that_publish_lds(const Program& program);

}  // namespace warpsmith::amdgcn
