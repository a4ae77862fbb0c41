// What attention's caller must pass.
#pragma once

#include "attention/variant.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith::kernels::attention_sm90 {

inline constexpr const char* no_keys_rule = "a softmax over no keys is undefined";
inline constexpr const char* packed_rule =
    "with offsets, all sequences lie in one batch, as in [1, heads, total length, head_size]";

/// The tensors and their rules.
Signature arguments_of(const Variant& variant);

/// Those, and the launch's shape. The kernel's declarations add the rest.
Signature signature_of(const Variant& variant);

}  // namespace warpsmith::kernels::attention_sm90
