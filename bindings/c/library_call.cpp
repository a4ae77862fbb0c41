#include "library_call.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include <fmt/core.h>

#include "runtime/binding/footprint.hpp"
#include "runtime/binding/number.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::capi {
namespace {

std::string to_string(const Extents& extents) {
  std::vector<std::string> sizes;
  for (const std::int64_t size : extents) {
    sizes.push_back(std::to_string(size));
  }
  return "[" + join(sizes, ", ") + "]";
}

}  // namespace

void LibraryCall::refuse(const std::string& reason) const {
  throw Error(FindingKind::argument, fmt::format("{}: {}", kernel, reason));
}

std::optional<float> LibraryCall::scalar() const {
  if (scalars.empty()) {
    return std::nullopt;
  }
  const std::optional<std::uint64_t> bits = number_bits(scalars[0], f32);
  if (!bits) {
    refuse("its scalar " + why_unfit(scalars[0], f32));
  }
  return std::bit_cast<float>(static_cast<std::uint32_t>(*bits));
}

Tensor LibraryCall::matrix(std::size_t index) const {
  const Tensor& tensor = tensors[index];
  const std::size_t rank = tensor.shape.size();
  if (rank == 2 && tensors[0].shape.size() == 2) {
    return tensor;
  }
  const auto fail = [&](const std::string& problem) {
    refuse(fmt::format("'{}' {}", trim(split(tensor_names, ',').at(index)), problem));
  };
  if (!std::ranges::equal(tensor.shape, tensors[0].shape)) {
    fail(fmt::format("must have the shape {}, but has {}", to_string(tensors[0].shape),
                     to_string(tensor.shape)));
  }
  if (rank == 0) {
    fail("must have rank 1 or more, but has rank 0");
  }
  std::int64_t rows = 1;
  std::int64_t row_stride = tensor.shape[rank - 1];
  for (std::size_t d = rank - 1; d-- > 0;) {
    std::int64_t even = 0;
    if (stride_matters(tensor, d) && rows == 1) {
      row_stride = tensor.stride(d);
    } else if (stride_matters(tensor, d) &&
               (__builtin_mul_overflow(rows, row_stride, &even) || tensor.stride(d) != even)) {
      fail(
          fmt::format("must have evenly spaced rows, so the stride of dimension {} must be {}, "
                      "but is {}",
                      d, even, tensor.stride(d)));
    }
    if (tensor.shape[d] < 0 || __builtin_mul_overflow(rows, tensor.shape[d], &rows)) {
      fail("cannot have the shape " + to_string(tensor.shape));
    }
  }
  return {tensor.data,
          tensor.device,
          tensor.dtype,
          {rows, tensor.shape[rank - 1]},
          {row_stride, tensor.stride(rank - 1)}};
}

}  // namespace warpsmith::capi
