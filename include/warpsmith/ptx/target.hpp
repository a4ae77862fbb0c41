#pragma once

#include "warpsmith/support/target.hpp"

namespace warpsmith::ptx {

using Version = PtxVersion;
using warpsmith::Target;

}  // namespace warpsmith::ptx
