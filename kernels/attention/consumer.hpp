#pragma once

#include "pipelines.hpp"
#include "variant.hpp"

namespace warpsmith::kernels::attention_sm90 {

struct ConsumerInputs {
  Reg warp;  ///< From 0, among the consumers.
  Reg keys;
  Reg scale;  ///< Times log2(e).
  Reg out_map;
  Variable staging;
};

/// Emits all that a consumer warpgroup does.
void consume(ptx::Builder& k, const Variant& variant, const Pipelines& pipelines,
             const ConsumerInputs& inputs);

}  // namespace warpsmith::kernels::attention_sm90
