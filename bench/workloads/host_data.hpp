// Compares a kernel's outputs with a float64 reference.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "warpsmith/runtime/host_array.hpp"

namespace warpsmith::bench {

using warpsmith::GuardedOutput;
using warpsmith::HostArray;
using warpsmith::rounding_error;
using warpsmith::Tolerance;

/// All of the rows if `count` allows. Otherwise the first, the last, and a random one from each of
/// `count` equal bands, in ascending order and the same on every call.
std::vector<std::int64_t> sample_rows(std::int64_t rows, std::int64_t count);

[[noreturn]] void report_mismatch(std::string_view what, std::int64_t row, std::int64_t column,
                                  double got, double want);

/// Throws unless a vector's element matches its float64 reference.
void expect_element(std::int64_t index, double got, double want, Tolerance tolerance);

}  // namespace warpsmith::bench
