// How text becomes a loaded module: from memory, from the disk, or by compiling it.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "runtime/backend.hpp"
#include "runtime/cuda/ptxas.hpp"
#include "runtime/findings/sink.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith {

/// Each device has its own cache, so all its modules have the same target and options.
class ModuleCache {
 public:
  ModuleCache(std::shared_ptr<Backend> backend, ModuleOptions options);

  LoadedModule load(const std::string& text, const std::string& name);
  LoadedModule load(const Bundle& bundle);

  const FindingSink& sink() const { return sink_; }

 private:
  struct Recent {
    std::string text;
    LoadedModule module;
  };

  LoadedModule load(const std::string& text, const std::string& name,
                    const std::function<CompiledModule()>& compile);
  std::optional<LoadedModule> find_recent(const std::string& text, const std::string& name);
  void remember(const std::string& text, const LoadedModule& module);

  CompiledModule compile(const std::string& text, const std::string& name);
  CompiledModule load_text(const std::string& text, const std::string& name) const;
  MachineCode image_of(const std::string& text, const std::string& name) const;
  CompiledModule compile_through_disk(const std::string& text, const std::string& name);
  CompiledModule load_or_compile_text(const std::function<CompiledModule()>& load_image,
                                      const std::string& text, const std::string& name) const;
  CompiledModule load_machine_code(const MachineCode& code, const std::string& name) const;
  bool runs_machine_code_of(const Bundle& bundle) const;
  std::string key_of(const std::string& text);
  bool is_gpu() const;
  bool is_hip() const;

  void dump(const std::string& text, const std::string& name) const;
  void warn(const Error& error, std::string_view consequence) const;

  std::shared_ptr<Backend> backend_;
  ModuleOptions options_;
  FindingSink sink_;
  std::mutex mutex_;
  std::list<Recent> recent_;  // The most recently used module comes first.
  std::string compiler_version_;
};

}  // namespace warpsmith
