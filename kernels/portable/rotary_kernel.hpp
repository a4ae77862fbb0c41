// The device code of `rotary`.
#pragma once

#include <cstdint>
#include <optional>

#include "warpsmith/tile/builder.hpp"

namespace warpsmith::kernels {

inline constexpr int rotary_threads = 128;
inline constexpr int rotary_access_bytes = 16;

/// Whether a tensor that has a row for each token also has a batch dimension.
enum class TokenBatch : std::uint8_t { none, shared, own };

struct RotaryVariant {
  Type dtype;
  Type angle_type;
  std::optional<Type> position_type;
  bool has_batch;
  TokenBatch angle_batch;  ///< That of the positions, if there are any.
  bool is_interleaved;
  bool is_inverse;
  int run;  ///< The elements in one access to x or y.
};

void build_rotary(tile::Builder& k, const RotaryVariant& variant);

}  // namespace warpsmith::kernels
