#include "warpsmith/runtime/device.hpp"

#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

#include <fmt/core.h>

#include "runtime/allocation.hpp"
#include "runtime/backend.hpp"
#include "runtime/modules/entry_point.hpp"
#include "runtime/modules/module_cache.hpp"
#include "runtime/modules/module_warnings.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/runtime/kernel.hpp"
#include "warpsmith/support/debug_options.hpp"
#include "warpsmith/support/language.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {

// A thread that builds a variant blocks only the threads that want the same variant.
class KernelCache {
 public:
  Kernel find_or_load(const Device& device, const Plan& plan) {
    Entry& entry = entry_for_current_options(plan.variant);
    const std::scoped_lock lock(entry.mutex);
    if (!entry.kernel) {
      entry.kernel.emplace(device, plan.build());
    }
    return *entry.kernel;
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<Kernel> kernel;
  };

  // The environment's debug options change the code that a variant builds.
  Entry& entry_for_current_options(const std::string& variant) {
    const DebugOptions debug = DebugOptions::from_environment();
    if (debug.wait_limit.count() == 0 && !debug.counts_cycles) {
      return entry_for(variant);
    }
    return entry_for(
        fmt::format("{}\n{} {}", variant, debug.wait_limit.count(), debug.counts_cycles));
  }

  Entry& entry_for(const std::string& variant) {
    const std::scoped_lock lock(mutex_);
    return entries_[variant];
  }

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
};

Device::Device(std::shared_ptr<Backend> backend, const ModuleOptions& modules)
    : backend_(std::move(backend)),
      modules_(std::make_shared<ModuleCache>(backend_, modules)),
      kernels_(std::make_shared<KernelCache>()) {}

Device Device::cpu(const CpuOptions& options, const ModuleOptions& modules) {
  return {open_cpu(options, modules), modules};
}

Device Device::cuda(int index, const ModuleOptions& modules) {
  return {open_cuda(index), modules};
}

Device Device::hip(int index, const ModuleOptions& modules) {
  return {open_hip(index), modules};
}

Device Device::open(std::string_view name) {
  if (name == "cpu") {
    return cpu();
  }
  std::string_view kind = name;
  const std::string_view number = cut(kind, ":");
  if (kind == "cpu" && vendor_of(number)) {
    return cpu({.target = std::string(number)});
  }
  const std::optional<int> index = kind == name ? 0 : parse_number<int>(number);
  if (index && (kind == "cuda" || kind == "hip")) {
    return kind == "cuda" ? cuda(*index) : hip(*index);
  }
  throw Unavailable(fmt::format(
      "there is no device '{}'; use cpu, cpu:TARGET, cuda, cuda:N, hip or hip:N", name));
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
  return modules_->load(text,
                        name.empty() ? std::string(placeholder_name(language_of(text))) : name);
}

LoadedModule Device::load(const Bundle& bundle) const {
  if (bundle.is_sequence() || !bundle.variants().empty()) {
    throw Error(Diagnostic{FindingKind::bundle,
                           fmt::format("it has a module for each of its {}; load it as a Kernel",
                                       bundle.is_sequence() ? "launches" : "variants"),
                           bundle.name()});
  }
  return modules_->load(bundle);
}

Kernel Device::load(const Plan& plan) const {
  return plan.variant.empty() ? Kernel(*this, plan.build()) : kernels_->find_or_load(*this, plan);
}

Stream Device::create_stream() const {
  return {*this, backend_->create_stream()};
}

Stream Device::borrow_stream(void* native) const {
  if (native != nullptr && info().id.kind == DeviceKind::cpu) {
    throw Error(FindingKind::argument, "the CPU device cannot borrow a native stream; pass null");
  }
  return {*this, Handle(Handle(), native)};
}

Event Device::create_event() const {
  Event event;
  event.backend_ = backend_;
  event.handle_ = backend_->create_event();
  return event;
}

void Device::report(const Diagnostic& finding) const {
  modules_->sink().report(finding);
}

double Event::milliseconds_since(const Event& start) const {
  if (start.backend_ != backend_) {
    throw Error(FindingKind::argument, "these two events belong to different devices");
  }
  return backend_->milliseconds_between(start.handle_.get(), handle_.get());
}

bool Event::is_done() const {
  return backend_->is_done(handle_.get());
}

void Event::synchronize() const {
  backend_->synchronize_event(handle_.get());
}

Function LoadedModule::function(std::string_view name) const {
  EntryPoint entry = contents_->entry_point(name);
  Function function;
  function.backend_ = backend_;
  function.handle_ = backend_->find_function(handle_, entry);
  entry.static_shared_bytes = backend_->static_shared_bytes(function.handle_.get());
  warnings_->check_local_memory(entry.name, backend_->local_bytes(function.handle_.get()));
  function.entry_ = std::make_shared<const EntryPoint>(std::move(entry));
  return function;
}

std::vector<std::string> LoadedModule::kernels() const {
  return contents_->kernel_names();
}

const std::vector<std::string>& LoadedModule::variables() const {
  return contents_->variables;
}

Buffer LoadedModule::variable(std::string_view name) const {
  contents_->require_variable(name);
  const std::span<std::byte> bytes = backend_->find_variable(handle_, std::string(name));
  // All the buffers of a variable share one allocation, which a graph finds by its address.
  auto memory = Allocation::containing(reinterpret_cast<std::uintptr_t>(bytes.data()));
  if (!memory || memory->memory.get() != bytes.data() || memory->size != bytes.size()) {
    memory = Allocation::of(Handle(handle_, bytes.data()), bytes.size());
  }
  return {backend_, std::move(memory)};
}

int Function::resident_clusters(const LaunchConfig& config) const {
  return backend_->resident_clusters(handle_.get(),
                                     checked_block(*entry_, backend_->info(), config));
}

}  // namespace warpsmith
