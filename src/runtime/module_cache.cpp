#include "runtime/module_cache.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/kernels.hpp"
#include "runtime/code_object.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/ptxas.hpp"
#include "support/stored_file.hpp"
#include "support/text.hpp"

namespace warpsmith {
namespace {

constexpr std::size_t most_recent_modules = 64;

// "gemm.0123456789abcdef.ptx": variants share a name, and a name may be "<ptx>" or a path.
std::string dump_name(const std::string& text, const std::string& name) {
  std::string stem = std::filesystem::path(name).stem().string().substr(0, 100);
  std::erase_if(stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '-'; });
  return fmt::format("{}.{}{}", stem.empty() ? "module" : stem, checksum(text), extension_of(text));
}

// A GPU runs the machine code of sm_90 and of sm_90a alike.
std::string_view architecture(std::string_view target) {
  return target.substr(0, target.find_last_of("0123456789") + 1);
}

}  // namespace

ModuleCache::ModuleCache(std::shared_ptr<Backend> backend, ModuleOptions options)
    : backend_(std::move(backend)), options_(std::move(options)) {}

LoadedModule ModuleCache::load(const std::string& text, const std::string& name) {
  return load(text, name, [&] { return compile(text, name); });
}

LoadedModule ModuleCache::load(const Bundle& bundle) {
  const std::string& text = bundle.text();
  const std::string& name = bundle.name();
  if (!is_gpu() || architecture(bundle.target()) != architecture(backend_->info().target)) {
    return load(text, name);
  }
  const auto load_machine_code = [&] {
    return backend_->load_module(bundle.machine_code(), name, false);
  };
  return load(text, name, [&] { return load_or_compile_text(load_machine_code, text, name); });
}

LoadedModule ModuleCache::load(const std::string& text, const std::string& name,
                               const std::function<Handle()>& compile) {
  if (std::optional<LoadedModule> recent = find_recent(text, name)) {
    return *std::move(recent);
  }
  dump(text, name);
  LoadedModule module;
  module.backend_ = backend_;
  // A CUDA driver has the first word on PTX. Any other text is read before a GPU gets it.
  if (is_hip() || (is_gpu() && amdgcn::is_amdgcn(text))) {
    module.contents_ = std::make_shared<const ModuleContents>(read_contents(text, name));
    module.contents_->require_target(backend_->info().target, to_string(backend_->info().id));
    if (module.contents_->prints_by_trap) {
      throw Error(Diagnostic{"unsupported",
                             "this module calls printf, which the HIP device does not have; run it "
                             "on the CPU device, or take the call out",
                             name});
    }
  }
  module.handle_ = compile();
  if (!module.contents_) {
    module.contents_ = std::make_shared<const ModuleContents>(read_contents(text, name));
  }
  if (!module.contents_->has_variables) {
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
  std::list<Recent> dropped;  // Unloading may wait for the device, so it comes after the unlock.
  const std::scoped_lock lock(mutex_);
  recent_.push_front({text, module});
  if (recent_.size() > most_recent_modules) {
    dropped.splice(dropped.end(), recent_, std::prev(recent_.end()));
  }
}

Handle ModuleCache::compile(const std::string& text, const std::string& name) {
  if (options_.cache_folder.empty()) {
    return load_text(text, name);
  }
  return load_or_compile_text([&] { return compile_through_disk(text, name); }, text, name);
}

// HIP's runtime has no compiler of its own.
Handle ModuleCache::load_text(const std::string& text, const std::string& name) const {
  return backend_->load_module(is_hip() ? image_of(text, name) : text, name, options_.line_info);
}

// The CPU device runs the text, so that is its image.
std::string ModuleCache::image_of(const std::string& text, const std::string& name) const {
  if (!is_gpu()) {
    return text;
  }
  const auto assemble = is_hip() ? make_code_object : run_ptxas;
  return assemble(text, name, backend_->info().target, options_.line_info);
}

Handle ModuleCache::compile_through_disk(const std::string& text, const std::string& name) {
  const DiskCache disk(options_.cache_folder, options_.cache_bytes);
  const std::string key = key_of(text);
  std::optional<std::string> stored;
  try {
    stored = disk.find(key);
  } catch (const Error& error) {
    warn(error, "the module is compiled again");
  }
  if (stored) {
    return backend_->load_module(*stored, name, false);
  }
  const std::string image = image_of(text, name);
  Handle module = backend_->load_module(image, name, false);
  try {
    disk.store(key, image);
  } catch (const Error& error) {
    warn(error, "the module is not cached");
  }
  return module;
}

// ptxas may be missing, or older or newer than the driver. If the text itself is at fault, the
// second load throws, and there is nothing to warn of.
Handle ModuleCache::load_or_compile_text(const std::function<Handle()>& load_image,
                                         const std::string& text, const std::string& name) const {
  try {
    return load_image();
  } catch (const Error& error) {
    Handle module = load_text(text, name);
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
  return fmt::format("{}target {}, line info {}\n{}", compiler_version_, backend_->info().target,
                     options_.line_info, text);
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
    replace_file(std::filesystem::path(options_.dump_folder) / dump_name(text, name), text);
  } catch (const Error& error) {
    warn(error, "the module's text is not saved");
  }
}

void ModuleCache::warn(const Error& error, std::string_view consequence) const {
  Diagnostic warning = error.diagnostic();
  warning.kind = "cache";
  warning.severity = Severity::warning;
  warning.message += fmt::format("; {}", consequence);
  if (options_.warn) {
    options_.warn(warning);
  } else {
    std::fputs(fmt::format("warpsmith: {}\n", to_string(warning)).c_str(), stderr);
  }
}

}  // namespace warpsmith
