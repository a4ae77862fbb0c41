#pragma once

#include <cstdint>

namespace warpsmith::ptx {

/// How an operand's parts are put together: `a`, `{a, b}`, `a|p`, `[a+8]` or `[map, {x, y}]`.
enum class Shape : std::uint8_t { scalar, vector, pair, address, tensor };

}  // namespace warpsmith::ptx
