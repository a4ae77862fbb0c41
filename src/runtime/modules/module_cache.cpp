#include "runtime/modules/module_cache.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/includes.hpp"
#include "amdgcn/analysis/kernels.hpp"
#include "runtime/cuda/cuda_context.hpp"
#include "runtime/cuda/cuda_target.hpp"
#include "runtime/hip/code_object.hpp"
#include "runtime/modules/disk_cache.hpp"
#include "runtime/modules/module_warnings.hpp"
#include "support/host/memory_limits.hpp"
#include "support/host/stored_file.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/language.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

constexpr std::size_t most_recent_modules = 64;

// Returns a name such as "gemm.0123456789abcdef.ptx". The checksum separates variants that share a
// name, and the stem is cleaned because a name may be "<ptx>" or a path.
std::string dump_name(const std::string& text, const std::string& name) {
  std::string stem = std::filesystem::path(name).stem().string().substr(0, 100);
  std::erase_if(stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '-'; });
  return fmt::format("{}.{}{}", stem.empty() ? "module" : stem, checksum(text),
                     extension_of(language_of(text)));
}

// An older release may make slower code: up to 12.8, ptxas serializes `wgmma` where 12.9 does not.
void require_as_new_as_driver(std::string_view ptxas_version) {
  const std::optional<int> release = release_in(ptxas_version);
  if (const int driver = cuda::driver_version(); release && *release < driver) {
    throw Unavailable(
        fmt::format("the ptxas on the PATH is from {}, which is older than the driver's {}",
                    cuda::release_name(*release), cuda::release_name(driver)));
  }
}

}  // namespace

ModuleCache::ModuleCache(std::shared_ptr<Backend> backend, ModuleOptions options)
    : backend_(std::move(backend)), options_(std::move(options)), sink_(options_) {}

LoadedModule ModuleCache::load(const std::string& text, const std::string& name) {
  return load(text, name, [&] { return compile(text, name); });
}

LoadedModule ModuleCache::load(const Bundle& bundle) {
  const std::string& text = bundle.text();
  const std::string& name = bundle.name();
  if (!runs_machine_code_of(bundle)) {
    return load(text, name);
  }
  const auto load_image = [&] {
    return load_machine_code({bundle.machine_code(), bundle.log()}, name);
  };
  return load(text, name, [&] { return load_or_compile_text(load_image, text, name); });
}

LoadedModule ModuleCache::load(const std::string& text, const std::string& name,
                               const std::function<CompiledModule()>& compile) {
  if (std::optional<LoadedModule> recent = find_recent(text, name)) {
    return *std::move(recent);
  }
  dump(text, name);
  LoadedModule module;
  module.backend_ = backend_;
  // PTX goes to the CUDA driver first, so that it decides what is valid. Any other text is
  // validated before a GPU gets it.
  if (is_hip() || (is_gpu() && language_of(text) == Language::amdgcn)) {
    module.contents_ = std::make_shared<const ModuleContents>(read_contents(text, name));
    module.contents_->require_target(backend_->info().target, to_string(backend_->info().id));
    if (module.contents_->prints_by_trap) {
      throw Error(Diagnostic{FindingKind::unsupported,
                             "this module calls printf, which the HIP device does not support; run "
                             "it on the CPU device, or remove the call",
                             name});
    }
    if (module.contents_->needs_other_files) {
      return load(amdgcn::inline_includes(text, name), name);
    }
  }
  const CompiledModule compiled = within_memory("load it", name, compile);
  module.handle_ = compiled.handle;
  if (!module.contents_) {
    module.contents_ = std::make_shared<const ModuleContents>(read_contents(text, name));
  }
  if (!module.contents_->bounded_waits.empty()) {
    backend_->prepare_waits(module.handle_, module.contents_->bounded_waits);
  }
  module.warnings_ = std::make_shared<ModuleWarnings>(module.contents_, compiled.log, sink_);
  // The CPU device reads included files itself, so that its findings name their lines.
  if (!module.contents_->has_variables && !module.contents_->needs_other_files) {
    remember(text, module);
  }
  return module;
}

std::optional<LoadedModule> ModuleCache::find_recent(const std::string& text,
                                                     const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(recent_, [&](const Recent& recent) {
    return recent.module.contents_->name == name && recent.text == text;
  });
  if (found == recent_.end()) {
    return std::nullopt;
  }
  recent_.splice(recent_.begin(), recent_, found);
  return found->module;
}

void ModuleCache::remember(const std::string& text, const LoadedModule& module) {
  std::list<Recent> dropped;  // Destroyed after the unlock, since that may wait for the device.
  const std::scoped_lock lock(mutex_);
  recent_.push_front({text, module});
  if (recent_.size() > most_recent_modules) {
    dropped.splice(dropped.end(), recent_, std::prev(recent_.end()));
  }
}

CompiledModule ModuleCache::compile(const std::string& text, const std::string& name) {
  if (options_.cache_folder.empty()) {
    return load_text(text, name);
  }
  return load_or_compile_text([&] { return compile_through_disk(text, name); }, text, name);
}

// HIP's runtime has no compiler of its own.
CompiledModule ModuleCache::load_text(const std::string& text, const std::string& name) const {
  return backend_->load_module(is_hip() ? image_of(text, name).image : text, name,
                               options_.line_info);
}

// The CPU device runs the text, so that is its image.
MachineCode ModuleCache::image_of(const std::string& text, const std::string& name) const {
  if (!is_gpu()) {
    return {text};
  }
  if (is_hip()) {
    return {make_code_object(text, name, backend_->architecture(), options_.line_info)};
  }
  return run_ptxas(text, name, backend_->architecture(), {options_.line_info});
}

// Returns the log of the original compilation, so that a later process gets the same warnings.
CompiledModule ModuleCache::load_machine_code(const MachineCode& code,
                                              const std::string& name) const {
  return {backend_->load_module(code.image, name, false).handle, code.log};
}

bool ModuleCache::runs_machine_code_of(const Bundle& bundle) const {
  const std::string architecture = backend_->architecture();
  return is_hip() ? bundle.target() == architecture
                  : is_gpu() && cuda::runs_on(bundle.target(), architecture);
}

CompiledModule ModuleCache::compile_through_disk(const std::string& text, const std::string& name) {
  const DiskCache disk(options_.cache_folder, options_.cache_bytes);
  const std::string key = key_of(text);
  std::optional<MachineCode> stored;
  try {
    stored = disk.find(key);
  } catch (const Error& error) {
    warn(error, "the module is compiled again");
  }
  if (stored) {
    return load_machine_code(*stored, name);
  }
  const MachineCode code = image_of(text, name);
  CompiledModule module = load_machine_code(code, name);
  try {
    disk.store(key, code);
  } catch (const Error& error) {
    warn(error, "the module is not cached");
  }
  return module;
}

// Falls back to the text, because ptxas may be missing or may not match the driver. If the text
// itself is faulty, the second load throws and no warning is needed.
CompiledModule ModuleCache::load_or_compile_text(const std::function<CompiledModule()>& load_image,
                                                 const std::string& text,
                                                 const std::string& name) const {
  try {
    return load_image();
  } catch (const Error& error) {
    CompiledModule module = load_text(text, name);
    warn(error, is_hip() ? "the module's text has been assembled instead"
                         : "the driver has compiled the module's text instead");
    return module;
  }
}

std::string ModuleCache::key_of(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (compiler_version_.empty() && is_hip()) {
    compiler_version_ = amdgcn_assembler_version(backend_->info().target);
  } else if (compiler_version_.empty()) {
    compiler_version_ = is_gpu() ? ptxas_version() : "the CPU device\n";
  }
  if (is_gpu() && !is_hip()) {
    require_as_new_as_driver(compiler_version_);
  }
  return fmt::format("{}target {}, verbose, line info {}\n{}", compiler_version_,
                     backend_->architecture(), options_.line_info, text);
}

bool ModuleCache::is_gpu() const {
  return backend_->info().id.kind != DeviceKind::cpu;
}

bool ModuleCache::is_hip() const {
  return backend_->info().id.kind == DeviceKind::hip;
}

void ModuleCache::dump(const std::string& text, const std::string& name) const {
  if (options_.dump_folder.empty()) {
    return;
  }
  try {
    make_folder(options_.dump_folder);
    write_file(std::filesystem::path(options_.dump_folder) / dump_name(text, name), text);
  } catch (const Error& error) {
    warn(error, "the module's text is not saved");
  }
}

void ModuleCache::warn(const Error& error, std::string_view consequence) const {
  Diagnostic warning = error.diagnostic();
  warning.kind = FindingKind::cache;
  warning.severity = Severity::warning;
  warning.message += fmt::format("; {}", consequence);
  sink_.report(warning);
}

}  // namespace warpsmith
