// The devices and the user's kernels of this process. A kernel is known by a key, because a
// framework's graph can hold only text: a library kernel's name, or that of a `UserKernel`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/runtime/description.hpp"

namespace warpsmith::python {

/// Opens the device on first use.
Device device_for(DeviceId id);

/// Makes every later launch follow this tuning file, or with no path, the defaults.
void use_tuning(const std::optional<std::filesystem::path>& path);

using DeviceKey = std::pair<DeviceKind, int>;

inline DeviceKey key_of(DeviceId id) {
  return {id.kind, id.index};
}

/// A kernel with a signature, or else a module and those of its functions that were asked for.
struct LoadedCode {
  std::optional<Kernel> kernel;
  std::optional<LoadedModule> module;
  std::map<std::string, Function> functions;
};

/// A user's code, which is loaded on a stream's device at its first use there. With no entry, it is
/// a module for plain launches.
class UserKernel {
 public:
  UserKernel(std::string key, Bundle bundle, std::string entry);
  UserKernel(const UserKernel&) = delete;
  UserKernel& operator=(const UserKernel&) = delete;
  ~UserKernel();

  const Bundle& bundle() const { return bundle_; }
  Kernel on(const Stream& stream);
  LoadedModule module_on(const Stream& stream);
  Function function_on(const Stream& stream, const std::string& name);
  Buffer variable_on(const Stream& stream, const std::string& name);
  void unload();

 private:
  LoadedCode& loaded_on(const Stream& stream);

  std::string key_;
  Bundle bundle_;
  std::string entry_;
  std::mutex mutex_;
  std::map<DeviceKey, LoadedCode> loaded_;
};

struct Registered {
  /// The key is derived from the bundle's content, so a graph cached on disk stays valid. A number
  /// is added only to distinguish loads that are alive at the same time and have module variables.
  std::string key;
  std::shared_ptr<UserKernel> kernel;  ///< The key is valid while a copy of this lives.
};

Registered add_kernel(const Bundle& bundle, const std::string& entry);

/// Null for a library kernel. Throws if the key is not valid.
std::shared_ptr<UserKernel> find_kernel(std::string_view key);

bool has_variables(std::string_view key);

/// Keeps a kernel that a graph uses alive permanently, because no framework reports when a graph is
/// destroyed.
void keep_for_good(std::string_view key);

/// The kernel that a key names, the library's or a user's.
class Callee {
 public:
  /// Throws if there is none. The key must outlive it.
  explicit Callee(std::string_view key);

  bool takes_workspace() const;

  // The GIL must not be held for these.

  /// `tensors` are those before the workspace.
  std::size_t workspace_bytes(DeviceId device, std::span<const Tensor> tensors,
                              std::span<const Number> scalars) const;
  /// A user's kernel is loaded on a device at its first launch there. `fresh` has a bit for each
  /// tensor that was allocated for this call, the first lowest.
  void launch(DeviceId device, void* stream, std::span<const Tensor> tensors, std::uint64_t fresh,
              std::span<const Number> scalars) const;

 private:
  std::string_view key_;
  std::shared_ptr<UserKernel> own_;
  const KernelDescription* described_ = nullptr;
  std::string_view options_;
};

/// Frees everything, while the driver is still there.
void close_all();

}  // namespace warpsmith::python
