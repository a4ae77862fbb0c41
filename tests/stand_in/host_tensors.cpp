// Lets a framework's host tensors pose as those of GPU 0. The stand-in cannot serve PyTorch's own
// CUDA runtime, so this is how PyTorch's tensors get to it.
#include <array>
#include <cstdint>

namespace stand_in {
namespace {

// The start of DLPack's DLTensor, and its DLPackExchangeAPI, which older headers lack.
struct ViewStart {
  void* data;
  std::int32_t device_type;
};

struct ExchangeApi {
  std::array<const void*, 5> earlier_fields;
  int (*view)(void* object, ViewStart* view);
  int (*current_stream)(std::int32_t device_type, std::int32_t device, void** stream);
};

int (*view_on_host)(void*, ViewStart*) = nullptr;

int view_on_gpu(void* object, ViewStart* view) {
  constexpr std::int32_t cuda_device_type = 2;
  const int status = view_on_host(object, view);
  view->device_type = cuda_device_type;
  return status;
}

int default_stream(std::int32_t /*device_type*/, std::int32_t /*device*/, void** stream) {
  *stream = nullptr;
  return 0;
}

}  // namespace

/// Takes the table of a tensor type's `__dlpack_c_exchange_api__`, and returns one to replace it.
extern "C" const void* stand_in_exchange_api(const void* original) {
  static ExchangeApi api = *static_cast<const ExchangeApi*>(original);
  if (view_on_host == nullptr) {
    view_on_host = api.view;
    api.view = view_on_gpu;
    api.current_stream = default_stream;
  }
  return &api;
}

}  // namespace stand_in
