// The tile layer with the parts for fast kernels on Hopper. docs/parts.md explains them.
#pragma once

#include "warpsmith/tile/operations.hpp"
#include "warpsmith/tile/pipeline.hpp"
#include "warpsmith/tile/schedule.hpp"
#include "warpsmith/tile/tma.hpp"
