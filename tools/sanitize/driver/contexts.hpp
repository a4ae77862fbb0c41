// Contexts, and the objects that they own. All contexts share the one device and its memory.
#pragma once

#include <any>
#include <memory>
#include <string_view>
#include <vector>

#include "sanitize/driver/model/errors.hpp"

namespace warpsmith::sanitize {

struct CudaStream;

struct ThreadState {
  std::vector<void*> contexts;  ///< The current one is last.
  std::shared_ptr<CudaStream> default_stream;
  int capture_mode = 0;
};

ThreadState& this_thread();

/// Marks this thread as one that runs a stream's host function. It needs no lock.
void enter_host_function();

/// Starts a call that needs a working device, and throws the lasting error if there is one. A
/// runtime call makes the primary context current if the thread has none.
void use_device();
/// The same for a call that no handle or pointer ties to a context. Returns the current one.
void* use_context();

/// A number that stands for an object. None is used twice, so a stale one is always noticed.
void* new_handle();

/// The object lives until its handle is removed, or until `context` ends if that is not null.
void* add_object(std::any object, void* context);
void remove_object(const void* handle);
const std::any* find_object(const void* handle);

template <class T>
std::shared_ptr<T> find(const void* handle) {
  const auto* found = std::any_cast<std::shared_ptr<T>>(find_object(handle));
  return found == nullptr ? nullptr : *found;
}

[[noreturn]] void fail_handle(const void* handle, std::string_view noun);

template <class T>
std::shared_ptr<T> object(const void* handle) {
  std::shared_ptr<T> found = find<T>(handle);
  if (found == nullptr) {
    fail_handle(handle, T::noun);
  }
  return found;
}

template <class T>
void create_object(void** handle, std::shared_ptr<T> object) {
  void* context = use_context();
  refuse_unless(handle != nullptr);
  *handle = add_object(std::move(object), context);
}

template <class T>
void destroy_object(void* handle) {
  object<T>(handle);
  remove_object(handle);
}

void require_device(int device);

// The bodies of calls.
void initialize(unsigned flags);
void retain_primary_context(void** context, int device);
void release_primary_context(int device);
void reset_primary_context(int device);
void get_primary_context_state(int device, unsigned* flags, int* is_active);
void set_primary_context_flags(int device, unsigned flags);
void select_device(int device);
void create_context(void** context, unsigned flags, int device);
void destroy_context(void* context);
void get_current_context(void** context);
void set_current_context(void* context);
void push_context(void* context);
void pop_context(void** context);
void get_context_device(int* device);
void get_context_flags(unsigned* flags);

}  // namespace warpsmith::sanitize
