#include "runtime/graph_resources.hpp"

#include <atomic>
#include <cstring>
#include <map>
#include <utility>

#include "runtime/allocation.hpp"

namespace warpsmith {
namespace {

// The captures in progress. They are keyed by stream, because any thread may launch on a stream
// that is being captured.
class Recordings {
 public:
  void add(void* stream, GraphResources* resources) {
    const std::scoped_lock lock(mutex_);
    if (!by_stream_.emplace(stream, resources).second) {
      throw Error(FindingKind::argument, "cannot capture a stream while it is being captured");
    }
    count_ = by_stream_.size();
  }

  void remove(void* stream) {
    const std::scoped_lock lock(mutex_);
    by_stream_.erase(stream);
    count_ = by_stream_.size();
  }

  GraphResources* find(void* stream) {
    if (count_ == 0) {
      return nullptr;
    }
    const std::scoped_lock lock(mutex_);
    const auto found = by_stream_.find(stream);
    return found == by_stream_.end() ? nullptr : found->second;
  }

 private:
  std::mutex mutex_;
  std::map<void*, GraphResources*> by_stream_;
  std::atomic<std::size_t> count_ = 0;
};

Recordings& recordings() {
  static Recordings instance;
  return instance;
}

}  // namespace

Handle GraphResources::record(void* stream, const std::function<Handle()>& capture) {
  const auto resources = std::make_shared<GraphResources>();
  recordings().add(stream, resources.get());
  const Handle under_way(stream, [](void* ended) { recordings().remove(ended); });
  resources->graph_ = capture();
  return {resources, resources->graph_.get()};
}

GraphResources* GraphResources::recording(void* stream) {
  return recordings().find(stream);
}

void GraphResources::keep(std::shared_ptr<const void> resource) {
  const std::scoped_lock lock(mutex_);
  kept_.insert(std::move(resource));
}

void GraphResources::keep_buffer_at(std::uintptr_t address) {
  keep(Allocation::containing(address));
}

void GraphResources::keep_launch(const Handle& function, const EntryPoint& entry,
                                 void* const* arguments) {
  keep(function);
  for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
    const auto* bytes = static_cast<const std::byte*>(arguments[i]);
    std::uintptr_t word = 0;
    for (std::size_t at = 0; at + sizeof word <= entry.parameters[i].size; at += sizeof word) {
      std::memcpy(&word, bytes + at, sizeof word);
      keep_buffer_at(word);
    }
  }
}

}  // namespace warpsmith
