// The device code of decoding.
#pragma once

#include "attention/decode/variant.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::kernels::decoding {

inline constexpr int merge_threads = 256;

/// Computes the results, or if the keys are split, the records that `build_merge` reads.
void build_splits(tile::Builder& k, const Variant& variant);

void build_merge(tile::Builder& k, const Variant& variant);

}  // namespace warpsmith::kernels::decoding
