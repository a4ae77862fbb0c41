// The tile layer with the parts for fast kernels on Blackwell. docs/parts.md explains them.
#pragma once

#include "warpsmith/ptx/blackwell.hpp"
#include "warpsmith/tile/accumulator_ring.hpp"
#include "warpsmith/tile/hopper.hpp"
#include "warpsmith/tile/tensor_memory.hpp"
