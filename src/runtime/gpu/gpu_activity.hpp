// The state shared by all devices that are open in one context: the streams that a buffer's
// transfers wait for, and the captures during which no module may be unloaded.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/gpu/gpu_calls.hpp"

namespace warpsmith {

template <class Context>
class GpuActivity : public std::enable_shared_from_this<GpuActivity<Context>> {
 public:
  explicit GpuActivity(GpuCalls<Context> gpu) : gpu_(std::move(gpu)) {}

  static std::shared_ptr<GpuActivity> of(const GpuCalls<Context>& gpu) {
    static std::mutex mutex;
    static std::map<std::uintptr_t, std::weak_ptr<GpuActivity>> by_context;
    const std::scoped_lock lock(mutex);
    std::weak_ptr<GpuActivity>& known = by_context[gpu.context().id()];
    std::shared_ptr<GpuActivity> activity = known.lock();
    if (!activity) {
      activity = std::make_shared<GpuActivity>(gpu);
      known = activity;
    }
    return activity;
  }

  Handle create_stream() {
    const auto stream = std::make_shared<OwnStream>();
    stream->handle = gpu_.new_stream();
    Handle given(stream->handle.get(),
                 [self = this->shared_from_this(), stream](void*) { self->close(stream); });
    const std::scoped_lock lock(streams_mutex_);
    streams_.push_back(stream);
    return given;
  }

  /// Waits for the default stream and every stream from `create_stream`, except those that are
  /// being captured. Returns an idle stream that is never part of a capture.
  void* stream_for_transfer() {
    for (const std::shared_ptr<OwnStream>& stream : own_streams()) {
      const std::scoped_lock lock(stream->mutex);
      finish(stream->handle.get());
    }
    finish(nullptr);
    const std::scoped_lock lock(streams_mutex_);
    if (!transfers_) {
      transfers_ = gpu_.new_stream();
    }
    return transfers_.get();
  }

  /// No module is unloaded while the returned handle lives. A stream cannot be waited for during
  /// its capture, so a stream from `create_stream` finishes its work first.
  Handle begin_capture(void* native) {
    std::unique_lock modules_lock(modules_mutex_);
    ++captures_;
    modules_lock.unlock();
    Handle under_way(nullptr, [this](void*) {
      const std::scoped_lock lock(modules_mutex_);
      --captures_;
    });
    const std::vector<std::shared_ptr<OwnStream>> streams = own_streams();
    std::unique_lock<std::mutex> stream_lock;
    for (const std::shared_ptr<OwnStream>& stream : streams) {
      if (stream->handle.get() == native) {
        stream_lock = std::unique_lock(stream->mutex);
        finish(native);
      }
    }
    gpu_.call("begin a capture", gpu_.streams().begin_capture, native, capture_thread_local);
    return under_way;
  }

  /// Unloading a module invalidates any capture in the context, and the driver cannot list the host
  /// program's captures. A module therefore outlives its last handle until `unload_dropped` is
  /// called, or until many modules have been dropped.
  Handle unloaded_later(Handle module) {
    void* const native = module.get();
    return Handle(native, [self = this->shared_from_this(), module = std::move(module)](
                              void*) mutable { self->drop(std::move(module)); });
  }

  /// Does nothing while a capture is known to be in progress.
  void unload_dropped() {
    const std::scoped_lock lock(modules_mutex_);
    if (dropped_.empty() || captures_ > 0 || gpu_.is_capturing(nullptr)) {
      return;
    }
    const auto is_capturing = [&](const std::shared_ptr<OwnStream>& stream) {
      return gpu_.is_capturing(stream->handle.get());
    };
    if (std::ranges::none_of(own_streams(), is_capturing)) {
      dropped_.clear();
    }
  }

 private:
  static constexpr std::size_t most_dropped_modules = 64;

  struct OwnStream {
    Handle handle;
    std::mutex mutex;  // Keeps a capture from beginning between a query and a wait.
  };

  std::vector<std::shared_ptr<OwnStream>> own_streams() {
    const std::scoped_lock lock(streams_mutex_);
    return streams_;
  }

  void finish(void* stream) const {
    if (!gpu_.is_capturing(stream)) {
      gpu_.wait_for(stream);
    }
  }

  // A deleter cannot report a failure. A kernel's failure is sticky, so the next call reports it.
  static void ignoring_failure(const std::function<void()>& action) {
    try {
      action();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  // Waits for the stream's work, which would be impossible once the stream is destroyed.
  void close(const std::shared_ptr<OwnStream>& stream) {
    ignoring_failure([&] { finish(stream->handle.get()); });
    const std::scoped_lock lock(streams_mutex_);
    std::erase(streams_, stream);
  }

  void drop(Handle module) {
    std::unique_lock lock(modules_mutex_);
    dropped_.push_back(std::move(module));
    if (dropped_.size() > most_dropped_modules) {
      lock.unlock();
      ignoring_failure([&] { unload_dropped(); });
    }
  }

  GpuCalls<Context> gpu_;
  std::mutex streams_mutex_;
  std::vector<std::shared_ptr<OwnStream>> streams_;
  Handle transfers_;
  std::mutex modules_mutex_;
  std::vector<Handle> dropped_;
  int captures_ = 0;
};

}  // namespace warpsmith
