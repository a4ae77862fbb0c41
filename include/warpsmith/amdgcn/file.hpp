#pragma once

#include <cstdint>

namespace warpsmith::amdgcn {

/// A register file. `scalar` covers everything that a scalar operand can name, numbered as the
/// hardware encodes it.
enum class File : std::uint8_t { scalar, vgpr, agpr };

}  // namespace warpsmith::amdgcn
