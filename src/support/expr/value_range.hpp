// The values that an integer may have, as far as its expression shows.
#pragma once

#include <limits>

#include "warpsmith/support/type.hpp"

namespace warpsmith {

/// Holds every s64 and u64 exactly, and their products closely.
using Whole = long double;
static_assert(std::numeric_limits<Whole>::digits >= 64);

struct Range {
  Whole least = 0;
  Whole most = 0;
};

/// Bits count as unsigned. What is no integer has 0 and 1.
Range range_of(Type type);

bool fits(Range range, Type type);

/// What is left of the range in a conversion to `type`.
Range range_in(Type type, Range range);

}  // namespace warpsmith
