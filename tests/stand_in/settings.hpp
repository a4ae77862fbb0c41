// What the environment asks of the stand-in. stand_in.hpp lists the variables.
#pragma once

#include <string>

#include "warpsmith/support/target.hpp"

namespace stand_in {

/// Empty if the variable is not set.
std::string setting(const char* name);

/// 90 for sm_90.
int compute_capability();
/// The target whose limits that GPU has.
warpsmith::Target posed_target();

int cuda_version();
/// 82 for PTX 8.2.
int newest_ptx_version();

bool drops_launches();

}  // namespace stand_in
