// What a graph keeps alive, so that a replay never reaches a freed buffer or an unloaded kernel.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <set>

#include "runtime/backend.hpp"

namespace warpsmith {

class GraphResources {
 public:
  /// Runs a capture of the stream. The returned graph owns everything that was kept during it.
  static Handle record(void* stream, const std::function<Handle()>& capture);
  /// Returns null unless `record` is running for the stream. If no capture runs, it takes no lock.
  static GraphResources* recording(void* stream);

  void keep(std::shared_ptr<const void> resource);
  void keep_buffer_at(std::uintptr_t address);
  /// Any word of an argument may be an address: a pointer, a struct's field or a tensor map's base.
  void keep_launch(const Handle& function, const EntryPoint& entry, void* const* arguments);

 private:
  std::mutex mutex_;
  std::set<std::shared_ptr<const void>, std::owner_less<>> kept_;
  Handle graph_;  // Declared last, so that it is destroyed before the resources that it uses.
};

}  // namespace warpsmith
