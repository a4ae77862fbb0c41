// What attention's caller must pass.
#pragma once

#include "attention/variant.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith::kernels::attention_sm90 {

inline constexpr const char* group_rule =
    "each head of k and v serves the same number of heads of q";
inline constexpr const char* no_keys_rule = "a softmax over no keys is undefined";

/// The tensors, their rules and the launch's shape. The kernel's declarations add the rest.
Signature signature_of(const Variant& variant);

}  // namespace warpsmith::kernels::attention_sm90
