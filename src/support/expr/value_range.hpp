// Range analysis: the values that an integer expression can have.
#pragma once

#include <limits>

#include "warpsmith/support/type.hpp"

namespace warpsmith {

/// Holds every s64 and u64 exactly, and their products approximately.
using Whole = long double;
static_assert(std::numeric_limits<Whole>::digits >= 64);

struct Range {
  Whole least = 0;
  Whole most = 0;
};

/// The `b` types count as unsigned. Predicates and floats get the range 0 to 1.
Range range_of(Type type);

bool fits(Range range, Type type);

/// Returns the range after a conversion to `type`: unchanged if it fits, and otherwise the type's
/// full range.
Range range_in(Type type, Range range);

}  // namespace warpsmith
