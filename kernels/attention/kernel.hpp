#pragma once

#include "attention/variant.hpp"
#include "warpsmith/ptx/builder.hpp"

namespace warpsmith::kernels::attention_sm90 {

void build(ptx::Builder& k, const Variant& variant);

}  // namespace warpsmith::kernels::attention_sm90
