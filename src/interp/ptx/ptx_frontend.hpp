#pragma once

#include <memory>

#include "interp/machine/program.hpp"

namespace warpsmith::interp {

/// The frontend keeps a reference to `program`, which must own it.
std::unique_ptr<const Frontend> ptx_frontend(const Program& program);

}  // namespace warpsmith::interp
