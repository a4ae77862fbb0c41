#include "dlpack.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"

namespace warpsmith::capi {
namespace {

// DLPack 1.1 added these codes. They are defined here so that older headers also work.
constexpr std::uint8_t code_e4m3 = 10;
constexpr std::uint8_t code_e4m3fnuz = 11;
constexpr std::uint8_t code_e5m2 = 12;
constexpr std::uint8_t code_e5m2fnuz = 13;
constexpr std::uint8_t code_ue8m0 = 14;

struct Element {
  std::uint8_t code;
  Type type;
};

constexpr std::array<Element, 17> elements = {{{kDLBfloat, bf16},
                                               {kDLFloat, f16},
                                               {kDLFloat, f32},
                                               {kDLFloat, f64},
                                               {code_e4m3, e4m3},
                                               {code_e5m2, e5m2},
                                               {code_e4m3fnuz, e4m3fnuz},
                                               {code_e5m2fnuz, e5m2fnuz},
                                               {code_ue8m0, ue8m0},
                                               {kDLInt, s8},
                                               {kDLInt, s16},
                                               {kDLInt, s32},
                                               {kDLInt, s64},
                                               {kDLUInt, u8},
                                               {kDLUInt, u16},
                                               {kDLUInt, u32},
                                               {kDLUInt, u64}}};

Type type_of(DLDataType dtype, std::size_t position) {
  const auto* found = std::ranges::find_if(elements, [&](const Element& element) {
    return element.code == dtype.code && size_of(element.type) * 8 == dtype.bits;
  });
  if (found == elements.end() || dtype.lanes != 1) {
    refuse_tensor(position,
                  fmt::format("has a type that no kernel takes (DLPack code {}, {} bits, {} lanes)",
                              dtype.code, dtype.bits, dtype.lanes));
  }
  return found->type;
}

}  // namespace

void refuse_tensor(std::size_t position, std::string_view problem) {
  throw Error(FindingKind::argument,
              fmt::format("tensor {}, counting from 0, {}", position, problem));
}

DeviceId from_dlpack(DLDevice device) {
  // A C caller may store any integer in this field, so reading it as the enum could be undefined.
  const auto type = std::bit_cast<std::array<int, 2>>(device)[0];
  if (type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost) {
    return {};
  }
  if (type == kDLCUDA || type == kDLCUDAManaged) {
    return {DeviceKind::cuda, device.device_id};
  }
  if (type == kDLROCM) {
    return {DeviceKind::hip, device.device_id};
  }
  throw Error(
      FindingKind::argument,
      fmt::format("DLPack's device type {} is neither the CPU nor a CUDA or ROCm GPU", type));
}

Tensor from_dlpack(const DLTensor& tensor, std::size_t position) {
  const auto rank = static_cast<std::size_t>(tensor.ndim);
  if (rank > Extents::max_rank) {
    refuse_tensor(position,
                  fmt::format("has rank {}, and not 0 to {}", tensor.ndim, Extents::max_rank));
  }
  if (rank > 0 && tensor.shape == nullptr) {
    refuse_tensor(position, "has a null shape");
  }
  return {tensor.data == nullptr ? nullptr : static_cast<char*>(tensor.data) + tensor.byte_offset,
          from_dlpack(tensor.device), type_of(tensor.dtype, position),
          Extents(std::span(tensor.shape, rank)),
          tensor.strides == nullptr ? Extents() : Extents(std::span(tensor.strides, rank))};
}

}  // namespace warpsmith::capi
