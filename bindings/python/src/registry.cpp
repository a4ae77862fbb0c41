#include "registry.hpp"

#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "fresh_results.hpp"
#include "turns.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/runtime/current_tuning.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::python {
namespace {

// No library kernel's name contains this character.
constexpr char key_separator = '@';

using DeviceKey = std::pair<DeviceKind, int>;

DeviceKey key_of(DeviceId id) {
  return {id.kind, id.index};
}

// Destroying a `UserKernel` locks the mutex, so none may be destroyed while it is held.
struct Registry {
  std::mutex mutex;
  std::map<DeviceKey, Device> devices;
  std::map<std::string, std::weak_ptr<UserKernel>, std::less<>> kernels;
  std::set<std::shared_ptr<UserKernel>> in_graphs;
  // Unloading a GPU module invalidates a graph capture, and Python may collect a kernel at any
  // time.
  std::multimap<DeviceKey, Kernel> dropped;
  CurrentTuning tuning;
};

// Never destroyed: a daemon thread may still launch while the process ends.
Registry& registry() {
  static Registry& instance = *new Registry;
  return instance;
}

void unload_dropped(const Stream& stream) {
  if (stream.is_capturing()) {
    return;
  }
  std::unique_lock lock(registry().mutex);
  const bool had_any = registry().dropped.erase(key_of(stream.device().info().id)) > 0;
  lock.unlock();
  if (had_any) {
    stream.synchronize();  // The device unloads its dropped modules then.
  }
}

}  // namespace

class UserKernel {
 public:
  UserKernel(std::string key, Bundle bundle, std::string entry)
      : key_(std::move(key)), bundle_(std::move(bundle)), entry_(std::move(entry)) {}
  UserKernel(const UserKernel&) = delete;
  UserKernel& operator=(const UserKernel&) = delete;

  ~UserKernel() {
    const std::scoped_lock lock(registry().mutex);
    const auto found = registry().kernels.find(key_);
    if (found != registry().kernels.end() && found->second.expired()) {
      registry().kernels.erase(found);
    }
    for (auto& [device, kernel] : loaded_) {
      if (device.first != DeviceKind::cpu) {
        registry().dropped.emplace(device, std::move(kernel));
      }
    }
  }

  const Bundle& bundle() const { return bundle_; }

  Kernel on(const Stream& stream) {
    const DeviceKey device = key_of(stream.device().info().id);
    const std::scoped_lock lock(mutex_);
    if (!loaded_.contains(device)) {
      unload_dropped(stream);
    }
    return loaded_.try_emplace(device, stream.device(), bundle_, entry_).first->second;
  }

  void unload() {
    const std::scoped_lock lock(mutex_);
    loaded_.clear();
  }

 private:
  std::string key_;
  Bundle bundle_;
  std::string entry_;
  std::mutex mutex_;
  std::map<DeviceKey, Kernel> loaded_;
};

Device device_for(DeviceId id) {
  const std::scoped_lock lock(registry().mutex);
  auto& devices = registry().devices;
  if (const auto found = devices.find(key_of(id)); found != devices.end()) {
    return found->second;
  }
  return devices.emplace(key_of(id), Device::open(to_string(id))).first->second;
}

void use_tuning(const std::optional<std::filesystem::path>& path) {
  registry().tuning.use(path);
}

Registered add_kernel(const Bundle& bundle, const std::string& entry) {
  const bool has_variables = bundle.has_variables();
  const std::string first_key = entry + key_separator + bundle.digest();
  const std::scoped_lock lock(registry().mutex);
  std::string key = first_key;
  for (int number = 2; has_variables && !registry().kernels[key].expired(); ++number) {
    key = fmt::format("{}.{}", first_key, number);
  }
  std::shared_ptr<UserKernel> kernel = registry().kernels[key].lock();
  if (!kernel) {
    kernel = std::make_shared<UserKernel>(key, bundle, entry);
    registry().kernels[key] = kernel;
  }
  return {std::move(key), std::move(kernel)};
}

std::shared_ptr<UserKernel> find_kernel(std::string_view key) {
  if (key.find(key_separator) == std::string_view::npos) {
    return nullptr;
  }
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().kernels.find(key);
  auto kernel = found == registry().kernels.end() ? nullptr : found->second.lock();
  if (!kernel) {
    throw Error(FindingKind::argument,
                fmt::format("this process has not loaded the kernel {}; call "
                            "warpsmith.load, and keep the result, to run a saved graph",
                            key));
  }
  return kernel;
}

bool has_variables(std::string_view key) {
  const std::shared_ptr<UserKernel> kernel = find_kernel(key);
  return kernel && kernel->bundle().has_variables();
}

void keep_for_good(std::string_view key) {
  if (const std::shared_ptr<UserKernel> kernel = find_kernel(key)) {
    const std::scoped_lock lock(registry().mutex);
    registry().in_graphs.insert(kernel);
  }
}

Callee::Callee(std::string_view key) : key_(key), own_(find_kernel(key)) {
  if (!own_) {
    options_ = cut(key, "+");
    described_ = &kernels::find_kernel(key);
  }
}

bool Callee::takes_workspace() const {
  return own_ ? own_->bundle().takes_workspace() : described_->takes_workspace;
}

std::size_t Callee::workspace_bytes(DeviceId device, std::span<const Tensor> tensors,
                                    std::span<const Number> scalars) const {
  if (own_) {
    return own_->bundle().workspace_bytes(tensors, scalars);
  }
  const Turn turn(device.kind);
  const auto tuning = registry().tuning.get();
  return described_->workspace_bytes(device_for(device).info(),
                                     {tensors, scalars, options_, tuning.get()});
}

void Callee::launch(DeviceId device, void* stream, std::span<const Tensor> tensors,
                    std::uint64_t fresh, std::span<const Number> scalars) const {
  const Turn turn(device.kind);
  const Stream borrowed = device_for(device).borrow_stream(stream);
  if (device.kind == DeviceKind::cpu) {
    mark_unwritten(tensors, fresh);
  }
  const auto tuning = registry().tuning.get();
  if (!own_) {
    described_->launch(borrowed, {tensors, scalars, options_, tuning.get()});
    return;
  }
  const Kernel kernel = own_->on(borrowed);
  if (borrowed.is_capturing()) {
    keep_for_good(key_);
  }
  // A kernel writes all of its outputs, unless it does not run at all.
  if (!kernel.launch(borrowed, tensors, scalars, tuning.get()) && device.kind != DeviceKind::cpu) {
    clear(borrowed, tensors, fresh);
  }
}

void close_all() {
  std::vector<std::shared_ptr<UserKernel>> alive;
  std::unique_lock lock(registry().mutex);
  for (const auto& [key, known] : std::exchange(registry().kernels, {})) {
    alive.push_back(known.lock());
  }
  registry().dropped.clear();
  registry().devices.clear();
  lock.unlock();
  for (const std::shared_ptr<UserKernel>& kernel : alive) {
    if (kernel) {
      kernel->unload();
    }
  }
}

}  // namespace warpsmith::python
