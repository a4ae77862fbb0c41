#pragma once

#include <string>

#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

/// The line that a `.loc` directive names, as in "gemm.cpp:42". It is empty for the null node, and
/// if the module has no such `.file`.
std::string origin_of(const Module& module, Node loc);

}  // namespace warpsmith::ptx
