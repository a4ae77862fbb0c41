// What attention's caller must pass.
#pragma once

#include <cstdint>

#include "attention/variant.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith::kernels::attention_sm90 {

inline constexpr const char* group_rule =
    "each head of k and v serves the same number of heads of q";
inline constexpr const char* no_keys_rule = "a softmax over no keys is undefined";

Signature signature_of(const Variant& variant, std::uint32_t shared_bytes);

}  // namespace warpsmith::kernels::attention_sm90
