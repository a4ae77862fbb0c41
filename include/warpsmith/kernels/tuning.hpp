// Tuning, under the names that the library's kernels use for it.
#pragma once

#include "warpsmith/runtime/tuning.hpp"

namespace warpsmith::kernels {

using warpsmith::Choice;
using warpsmith::Choices;
using warpsmith::Tuning;
using warpsmith::TuningKey;

}  // namespace warpsmith::kernels
