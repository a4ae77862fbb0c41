// How text becomes a loaded module: from memory, from the disk, or by compiling it.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "runtime/backend.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith {

/// One for each device, so the target and the options are the same for all that it holds.
class ModuleCache {
 public:
  ModuleCache(std::shared_ptr<Backend> backend, ModuleOptions options);

  LoadedModule load(const std::string& text, const std::string& name);
  LoadedModule load(const Bundle& bundle);

 private:
  struct Recent {
    std::string text;
    LoadedModule module;
  };

  LoadedModule load(const std::string& text, const std::string& name,
                    const std::function<Handle()>& compile);
  std::optional<LoadedModule> find_recent(const std::string& text, const std::string& name);
  void remember(const std::string& text, const LoadedModule& module);

  Handle compile(const std::string& text, const std::string& name);
  Handle load_text(const std::string& text, const std::string& name) const;
  std::string image_of(const std::string& text, const std::string& name) const;
  Handle compile_through_disk(const std::string& text, const std::string& name);
  Handle load_or_compile_text(const std::function<Handle()>& load_image, const std::string& text,
                              const std::string& name) const;
  std::string key_of(const std::string& text);
  bool is_gpu() const;
  bool is_hip() const;

  void dump(const std::string& text, const std::string& name) const;
  void warn(const Error& error, std::string_view consequence) const;

  std::shared_ptr<Backend> backend_;
  ModuleOptions options_;
  std::mutex mutex_;
  std::list<Recent> recent_;  // The last used comes first.
  std::string compiler_version_;
};

}  // namespace warpsmith
