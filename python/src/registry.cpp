#include "registry.hpp"

#include <map>
#include <mutex>

#include <fmt/core.h>

#include "capi/library.hpp"
#include "support/stored_file.hpp"

namespace warpsmith::python {
namespace {

// No library kernel's name has it.
constexpr char key_separator = '@';

using DeviceKey = std::pair<DeviceKind, int>;

class UserKernel {
 public:
  UserKernel(Bundle bundle, std::string entry)
      : bundle_(std::move(bundle)), entry_(std::move(entry)) {}

  Kernel on(const Device& device) {
    const DeviceId id = device.info().id;
    const std::scoped_lock lock(mutex_);
    return loaded_.try_emplace({id.kind, id.index}, device, bundle_, entry_).first->second;
  }

 private:
  Bundle bundle_;
  std::string entry_;
  std::mutex mutex_;
  std::map<DeviceKey, Kernel> loaded_;
};

struct Registry {
  std::mutex mutex;
  std::map<DeviceKey, Device> devices;
  std::map<std::string, std::shared_ptr<UserKernel>, std::less<>> kernels;
};

// Never destroyed: a daemon thread may still launch while the process ends.
Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

std::shared_ptr<UserKernel> find_kernel(std::string_view key) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().kernels.find(key);
  if (found == registry().kernels.end()) {
    throw Error("argument", fmt::format("this process has not loaded the kernel {}; call "
                                        "warpsmith.load before running a saved graph",
                                        key));
  }
  return found->second;
}

}  // namespace

Device device_for(DeviceId id) {
  const std::scoped_lock lock(registry().mutex);
  auto& devices = registry().devices;
  const DeviceKey key = {id.kind, id.index};
  if (const auto found = devices.find(key); found != devices.end()) {
    return found->second;
  }
  return devices.emplace(key, Device::open(to_string(id))).first->second;
}

std::string add_kernel(const Bundle& bundle, const std::string& entry) {
  const std::string key = entry + key_separator + checksum(bundle.name() + bundle.bytes());
  const std::scoped_lock lock(registry().mutex);
  registry().kernels.try_emplace(key, std::make_shared<UserKernel>(bundle, entry));
  return key;
}

void launch(std::string_view key, DeviceId device, void* stream, std::span<const Tensor> tensors,
            std::span<const Number> scalars) {
  const Stream borrowed = device_for(device).borrow_stream(stream);
  if (key.find(key_separator) == std::string_view::npos) {
    capi::call_library(key, borrowed, tensors, scalars);
  } else {
    find_kernel(key)->on(borrowed.device()).launch(borrowed, tensors, scalars);
  }
}

void close_all() {
  const std::scoped_lock lock(registry().mutex);
  registry().kernels.clear();
  registry().devices.clear();
}

}  // namespace warpsmith::python
