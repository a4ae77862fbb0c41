#pragma once

#include "attention/variant.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels::attention_sm90 {

/// Its parameters are the tensor maps of q, k, v and out, then the `Sizes` as u32, then the scale.
void build(ptx::Builder& k, const Variant& variant);

}  // namespace warpsmith::kernels::attention_sm90
