#pragma once

#include <memory>

#include "interp/machine/program.hpp"

namespace warpsmith::interp {

/// It refers to the program, which is to own it.
std::unique_ptr<const Frontend> ptx_frontend(const Program& program);

}  // namespace warpsmith::interp
