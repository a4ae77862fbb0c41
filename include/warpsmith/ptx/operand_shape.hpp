#pragma once

#include <cstdint>

namespace warpsmith::ptx {

/// How an operand's parts are put together: `a`, `{a, b}`, `a|p`, `[a+8]`, `[map, {x, y}]` or
/// `(a, b)`.
enum class Shape : std::uint8_t { scalar, vector, pair, address, tensor, list };

}  // namespace warpsmith::ptx
