#pragma once

#include "attention/pipelines.hpp"
#include "attention/softmax.hpp"
#include "attention/variant.hpp"

namespace warpsmith::kernels::attention_sm90 {

struct ConsumerInputs {
  Reg warp;  ///< The warp's index among the consumer warps.
  Reg keys;
  Scale scale;
  Reg out_map;
  Variable staging;
};

/// Emits the code of a consumer warpgroup.
void consume(ptx::Builder& k, const Variant& variant, const Pipelines& pipelines,
             const ConsumerInputs& inputs);

}  // namespace warpsmith::kernels::attention_sm90
