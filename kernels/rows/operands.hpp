// A row kernel's tensors in its signature, which is the same on both vendors.
#pragma once

#include <string>
#include <vector>

#include "rows/variant.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith::kernels::rows {

/// The sizes of a matrix's dimensions of rows, outermost first, and their product.
std::vector<Expr> row_sizes(const Variant& variant);
Expr row_count(const Variant& variant);

/// A matrix's strides along those dimensions, in elements. They may be negative.
std::vector<Expr> row_strides(const Variant& variant, const std::string& matrix);

/// Returns a signature with one team per row and no tensors yet. The rows' width is the symbol
/// `width`.
Signature start_of_signature(const Variant& variant);

/// Describes an input vector that is as wide as the rows.
TensorSpec vector_spec(const Variant& variant, const std::string& name, Type dtype);

/// Describes a matrix, and adds the rules for its row strides to the signature. An output may alias
/// any input matrix that is already in the signature.
TensorSpec matrix_spec(Signature& signature, const Variant& variant, const std::string& name,
                       Direction direction, Type dtype);

/// Passes a stride in bytes.
pass::Value in_bytes(const Expr& stride, Type dtype);

}  // namespace warpsmith::kernels::rows
