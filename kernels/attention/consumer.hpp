#pragma once

#include "attention/pipelines.hpp"
#include "attention/softmax.hpp"
#include "attention/variant.hpp"

namespace warpsmith::kernels::attention_sm90 {

struct ConsumerInputs {
  Reg warp;  ///< From 0, among the consumers.
  Reg keys;
  Scale scale;
  Reg out_map;
  Variable staging;
};

/// Emits all that a consumer warpgroup does.
void consume(ptx::Builder& k, const Variant& variant, const Pipelines& pipelines,
             const ConsumerInputs& inputs);

}  // namespace warpsmith::kernels::attention_sm90
