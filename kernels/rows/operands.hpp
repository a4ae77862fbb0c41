// A row kernel's tensors in its signature, which is the same on both vendors.
#pragma once

#include <string>

#include "rows/variant.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith::kernels::rows {

/// Returns a signature with one team per row and no tensors yet. Its symbols are `rows` and
/// `width`.
Signature start_of_signature(const Variant& variant);

/// Describes an input vector that is as wide as the rows.
TensorSpec vector_spec(const Variant& variant, const std::string& name);

/// Describes a matrix, and adds the rules for its row stride to the signature. An output may alias
/// any input matrix that is already in the signature.
TensorSpec matrix_spec(Signature& signature, const Variant& variant, const std::string& name,
                       Direction direction);

/// A matrix's row stride in bytes, which may be negative.
pass::Value stride_bytes(const Variant& variant, const std::string& matrix);

}  // namespace warpsmith::kernels::rows
