#include "registry.hpp"

#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "fresh_results.hpp"
#include "plan_cache.hpp"
#include "turns.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::python {
namespace {

// No library kernel's name contains this character.
constexpr char key_separator = '@';

// Destroying a `UserKernel` locks the mutex, so none may be destroyed while it is held.
struct Registry {
  std::mutex mutex;
  std::map<DeviceKey, Device> devices;
  std::map<std::string, std::weak_ptr<UserKernel>, std::less<>> kernels;
  std::set<std::shared_ptr<UserKernel>> in_graphs;
  // Unloading a GPU module invalidates a graph capture, and Python may collect a kernel at any
  // time.
  std::multimap<DeviceKey, LoadedCode> dropped;
  PlanCache plans;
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

UserKernel::UserKernel(std::string key, Bundle bundle, std::string entry)
    : key_(std::move(key)), bundle_(std::move(bundle)), entry_(std::move(entry)) {}

UserKernel::~UserKernel() {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().kernels.find(key_);
  if (found != registry().kernels.end() && found->second.expired()) {
    registry().kernels.erase(found);
  }
  for (auto& [device, code] : loaded_) {
    if (device.first != DeviceKind::cpu) {
      registry().dropped.emplace(device, std::move(code));
    }
  }
}

// The mutex must be held.
LoadedCode& UserKernel::loaded_on(const Stream& stream) {
  const Device& device = stream.device();
  if (const auto found = loaded_.find(key_of(device.info().id)); found != loaded_.end()) {
    return found->second;
  }
  unload_dropped(stream);
  LoadedCode code;
  if (entry_.empty()) {
    code.module = device.load(bundle_);
  } else {
    code.kernel.emplace(device, bundle_, entry_);
  }
  return loaded_.emplace(key_of(device.info().id), std::move(code)).first->second;
}

Kernel UserKernel::on(const Stream& stream) {
  const std::scoped_lock lock(mutex_);
  return loaded_on(stream).kernel.value();
}

LoadedModule UserKernel::module_on(const Stream& stream) {
  const std::scoped_lock lock(mutex_);
  return loaded_on(stream).module.value();
}

Function UserKernel::function_on(const Stream& stream, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  LoadedCode& code = loaded_on(stream);
  if (!code.functions.contains(name)) {
    code.functions.emplace(name, code.module.value().function(name));
  }
  return code.functions.at(name);
}

Buffer UserKernel::variable_on(const Stream& stream, const std::string& name) {
  return entry_.empty() ? module_on(stream).variable(name) : on(stream).variable(name);
}

void UserKernel::unload() {
  const std::scoped_lock lock(mutex_);
  loaded_.clear();
}

Device device_for(DeviceId id) {
  const std::scoped_lock lock(registry().mutex);
  auto& devices = registry().devices;
  if (const auto found = devices.find(key_of(id)); found != devices.end()) {
    return found->second;
  }
  return devices.emplace(key_of(id), Device::open(to_string(id))).first->second;
}

void use_tuning(const std::optional<std::filesystem::path>& path) {
  registry().plans.start_afresh(path ? std::make_shared<const Tuning>(Tuning::read(*path))
                                     : nullptr);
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
  return registry().plans.workspace_bytes(*described_, device, {tensors, scalars, options_});
}

void Callee::launch(DeviceId device, void* stream, std::span<const Tensor> tensors,
                    std::uint64_t fresh, std::span<const Number> scalars) const {
  const Turn turn(device.kind);
  if (device.kind == DeviceKind::cpu) {
    mark_unwritten(tensors, fresh);
  }
  if (!own_) {
    registry().plans.launch(*described_, device, stream, {tensors, scalars, options_});
    return;
  }
  const Stream borrowed = device_for(device).borrow_stream(stream);
  const auto tuning = registry().plans.tuning();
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
  registry().plans.start_afresh(nullptr);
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
