#pragma once

#include <memory>

#include "interp/ptx/ptx_program.hpp"

namespace warpsmith::interp {

/// The frontend keeps a reference to `program`, which must own it.
std::unique_ptr<const Frontend> ptx_frontend(const PtxProgram& program);

}  // namespace warpsmith::interp
