#include "warpsmith/runtime/device.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include "runtime/backend.hpp"
#include "runtime/entry_point.hpp"
#include "support/text.hpp"
#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith {

class KernelCache {
 public:
  Kernel find_or_load(const Device& device, const Plan& plan) {
    const std::scoped_lock lock(mutex_);
    auto found = kernels_.find(plan.variant);
    if (found == kernels_.end()) {
      found = kernels_.emplace(plan.variant, Kernel(device, plan.build())).first;
    }
    return found->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Kernel> kernels_;
};

Device::Device(std::shared_ptr<Backend> backend)
    : backend_(std::move(backend)), kernels_(std::make_shared<KernelCache>()) {}

Device Device::cpu(const CpuOptions& options) {
  return Device(open_cpu(options));
}

Device Device::cuda(int index) {
  return Device(open_cuda(index));
}

Device Device::open(std::string_view name) {
  if (name == "cpu" || name == "cuda") {
    return name == "cpu" ? cpu() : cuda();
  }
  constexpr std::string_view prefix = "cuda:";
  if (name.starts_with(prefix)) {
    if (const auto index = parse_number<int>(name.substr(prefix.size()))) {
      return cuda(*index);
    }
  }
  throw Unavailable(fmt::format("there is no device '{}'; use cpu, cuda or cuda:N", name));
}

const DeviceInfo& Device::info() const {
  return backend_->info();
}

Buffer Device::allocate(std::size_t bytes) const {
  return {backend_, bytes};
}

TensorMap Device::encode(const TensorMapSpec& spec) const {
  validate(spec);
  return backend_->encode(spec);
}

LoadedModule Device::load(const std::string& text, const std::string& name) const {
  LoadedModule module;
  module.backend_ = backend_;
  module.handle_ = backend_->load_module(text, name);
  module.contents_ = std::make_shared<const ModuleContents>(read_contents(text, name));
  return module;
}

Kernel Device::load(const Plan& plan) const {
  return kernels_->find_or_load(*this, plan);
}

Stream Device::create_stream() const {
  return {*this, backend_->create_stream()};
}

Stream Device::borrow_stream(void* native) const {
  if (native != nullptr && info().id.kind == DeviceKind::cpu) {
    throw Error("argument", "the CPU device cannot borrow a native stream; pass null");
  }
  return {*this, Handle(Handle(), native)};
}

Event Device::create_event() const {
  Event event;
  event.backend_ = backend_;
  event.handle_ = backend_->create_event();
  return event;
}

double Event::milliseconds_since(const Event& start) const {
  if (start.backend_ != backend_) {
    throw Error("argument", "these two events belong to different devices");
  }
  return backend_->milliseconds_between(start.handle_.get(), handle_.get());
}

Function LoadedModule::function(std::string_view name) const {
  const std::vector<EntryPoint>& entries = contents_->entry_points;
  const auto found = std::ranges::find(entries, name, &EntryPoint::name);
  if (found == entries.end()) {
    std::vector<std::string> names(entries.size());
    std::ranges::transform(entries, names.begin(), &EntryPoint::name);
    throw Error("launch", fmt::format("{} has no kernel named '{}'; it has {}", contents_->name,
                                      name, names.empty() ? "none" : join(names, ", ")));
  }
  Function function;
  function.backend_ = backend_;
  function.handle_ = backend_->find_function(handle_, found->name);
  EntryPoint entry = *found;
  entry.static_shared_bytes = backend_->static_shared_bytes(function.handle_.get());
  function.entry_ = std::make_shared<const EntryPoint>(std::move(entry));
  return function;
}

int Function::resident_clusters(const LaunchConfig& config) const {
  return backend_->resident_clusters(handle_.get(),
                                     checked_block(*entry_, backend_->info(), config));
}

}  // namespace warpsmith
