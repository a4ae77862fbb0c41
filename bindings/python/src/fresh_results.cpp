#include "fresh_results.hpp"

#include "warpsmith/runtime/cpu_host.hpp"

namespace warpsmith::python {
namespace {

// The tensor's memory, including any padding between its rows. No allocator gives a negative
// stride.
std::span<std::byte> memory_of(const Tensor& tensor) {
  std::int64_t last = 0;
  for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
    last += (tensor.shape[d] - 1) * tensor.stride(d);
  }
  return {static_cast<std::byte*>(tensor.data),
          static_cast<std::size_t>(last + 1) * size_of(tensor.dtype)};
}

template <class F>
void for_each_fresh(std::span<const Tensor> tensors, std::uint64_t fresh, DeviceId device,
                    const F& act) {
  for (const Tensor& tensor : tensors) {
    if ((fresh & 1U) != 0 && tensor.device == device && !is_empty(tensor)) {
      act(memory_of(tensor));
    }
    fresh >>= 1U;
  }
}

}  // namespace

void mark_unwritten(std::span<const Tensor> tensors, std::uint64_t fresh) {
  for_each_fresh(tensors, fresh, DeviceId(), warpsmith::mark_unwritten);
}

void clear(const Stream& stream, std::span<const Tensor> tensors, std::uint64_t fresh) {
  for_each_fresh(tensors, fresh, stream.device().info().id,
                 [&](std::span<std::byte> bytes) { stream.clear(bytes.data(), bytes.size()); });
}

}  // namespace warpsmith::python
