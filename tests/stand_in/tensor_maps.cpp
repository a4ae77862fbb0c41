// Tensor maps, with the fault that drivers up to CUDA 13.3 have on Blackwell.
#include "stand_in/tensor_maps.hpp"

#include <cstring>

#include "interp/ptx/memory/tma.hpp"
#include "sanitize/driver/model/tensor_map.hpp"
#include "stand_in/state.hpp"

namespace stand_in {
namespace {

using namespace warpsmith;

// Bit 21 of the second 64-bit word.
constexpr std::size_t flag_byte = 10;
constexpr std::byte large_tensor_flag{1U << 5U};

bool is_small(const TensorMapSpec& spec) {
  std::uint64_t last = (spec.dims[0] - 1) * size_of(spec.dtype);
  for (int i = 1; i < spec.rank; ++i) {
    last += (spec.dims.at(i) - 1) * spec.strides.at(i - 1);
  }
  return last + size_of(spec.dtype) < 128 << 10;
}

TensorMap encoded(const TensorMapSpec& spec) {
  TensorMap map = state().device.encode(spec);
  const bool has_flag = compute_capability() >= 100 && (cuda_version() <= 13030 || !is_small(spec));
  map.bytes[flag_byte] = has_flag ? large_tensor_flag : std::byte{0};
  return map;
}

}  // namespace

bool is_faulty_tensor_map(const std::string& argument) {
  interp::EncodedMap map;
  if (argument.size() != sizeof(TensorMap)) {
    return false;
  }
  std::memcpy(static_cast<void*>(&map), argument.data(), sizeof map);
  const bool has_flag =
      (static_cast<std::byte>(argument[flag_byte]) & large_tensor_flag) != std::byte{0};
  return map.signature == interp::EncodedMap::valid && has_flag && is_small(map.spec);
}

namespace exported {

Result cuTensorMapEncodeTiled(void* map, int type, std::uint32_t rank, void* base,
                              const std::uint64_t* dims, const std::uint64_t* strides,
                              const std::uint32_t* box, const std::uint32_t* element_strides,
                              int interleave, int swizzle, int /*promotion*/, int fill) {
  return call([&] {
    context();
    const TensorMapSpec spec = model::read_tensor_map(map, type, rank, base, dims, strides, box,
                                                      element_strides, interleave, swizzle, fill);
    return give(static_cast<TensorMap*>(map), encoded(spec));
  });
}

}  // namespace exported
}  // namespace stand_in
