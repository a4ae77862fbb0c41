#include "sanitize/driver/contexts.hpp"

#include <bit>
#include <cstdint>
#include <list>
#include <map>

#include <fmt/core.h>

#include "sanitize/driver/call.hpp"
#include "sanitize/driver/memory/memory.hpp"
#include "sanitize/driver/session.hpp"
#include "sanitize/driver/streams/streams.hpp"

namespace warpsmith::sanitize {
namespace {

struct OwnedObject {
  std::any object;
  void* context;
};

struct Contexts {
  bool is_initialized = false;
  void* primary = new_handle();
  int primary_holds = 0;
  bool is_held_by_runtime = false;
  std::map<void*, unsigned> flags = {{primary, 0}};  ///< Of each live context.
  std::map<const void*, OwnedObject> objects;
};

thread_local bool runs_host_function = false;

Contexts& contexts() {
  return immortal<Contexts>();
}

void require_initialized() {
  contexts().is_initialized |= current_call().api == Api::runtime;
  refuse_unless(contexts().is_initialized, error::not_initialized);
}

void require_context(void* context) {
  require_initialized();
  refuse_unless(contexts().flags.contains(context), error::invalid_context);
}

void start_for_runtime() {
  if (this_thread().contexts.empty() && current_call().api == Api::runtime) {
    select_device(0);
  }
}

// A program may ask for it to find out whether there is one.
void* current_context() {
  start_for_runtime();
  const std::vector<void*>& stack = this_thread().contexts;
  require_initialized();
  refuse_unless(!stack.empty(), error::invalid_context);
  refuse_unless(contexts().flags.contains(stack.back()), error::context_destroyed);
  return stack.back();
}

void release_all_of(void* context) {
  wait_for_host_functions();
  session().cpu.synchronize();
  std::erase_if(contexts().objects,
                [&](const auto& entry) { return entry.second.context == context; });
  free_all_of(context);
}

}  // namespace

// The state outlasts the thread's own objects, because a static one's destructor may make a call.
ThreadState& this_thread() {
  thread_local ThreadState* own = &immortal<std::list<ThreadState>>().emplace_back();
  return *own;
}

void enter_host_function() {
  runs_host_function = true;
}

void use_device() {
  if (runs_host_function) {
    fail_misuse(error::not_permitted, "a host function that a stream runs must not call CUDA");
  }
  start_for_runtime();
  refuse_unless(session().lasting_error == error::none, session().lasting_error);
}

void* use_context() {
  use_device();
  const std::vector<void*>& stack = this_thread().contexts;
  if (stack.empty()) {
    fail_misuse(contexts().is_initialized ? error::invalid_context : error::not_initialized,
                "this thread has no current context");
  }
  if (!contexts().flags.contains(stack.back())) {
    fail_misuse(error::context_destroyed, "this thread's context has been destroyed");
  }
  return stack.back();
}

void* new_handle() {
  static std::uintptr_t last = 0x100;  // CUDA gives the smallest numbers meanings of their own.
  last += 16;
  return std::bit_cast<void*>(last);
}

void* add_object(std::any object, void* context) {
  void* handle = new_handle();
  contexts().objects[handle] = {std::move(object), context};
  return handle;
}

void remove_object(const void* handle) {
  contexts().objects.erase(handle);
}

const std::any* find_object(const void* handle) {
  const auto found = contexts().objects.find(handle);
  return found == contexts().objects.end() ? nullptr : &found->second.object;
}

void fail_handle(const void* handle, std::string_view noun) {
  fail_misuse(error::invalid_handle,
              fmt::format("the {} {}", noun,
                          handle == nullptr ? "is null" : "has been destroyed, or never existed"));
}

void require_device(int device) {
  require_initialized();
  refuse_unless(device == 0, error::invalid_device);
}

void initialize(unsigned flags) {
  refuse_unless(flags == 0);
  contexts().is_initialized = true;
}

void retain_primary_context(void** context, int device) {
  require_device(device);
  store(context, contexts().primary);
  ++contexts().primary_holds;
}

void release_primary_context(int device) {
  require_device(device);
  refuse_unless(contexts().primary_holds > 0, error::invalid_context);
  if (--contexts().primary_holds == 0 && !contexts().is_held_by_runtime) {
    release_all_of(contexts().primary);
  }
}

void reset_primary_context(int device) {
  require_device(device);
  release_all_of(contexts().primary);
}

void get_primary_context_state(int device, unsigned* flags, int* is_active) {
  require_device(device);
  store(flags, contexts().flags.at(contexts().primary));
  store(is_active, contexts().primary_holds > 0 || contexts().is_held_by_runtime);
}

// The flags say how a thread waits and what a crash saves, which makes no difference here.
void set_primary_context_flags(int device, unsigned flags) {
  require_device(device);
  refuse_unless(flags <= 0xFF);
  contexts().flags.at(contexts().primary) = flags;
}

void select_device(int device) {
  require_device(device);
  contexts().is_held_by_runtime = true;
  set_current_context(contexts().primary);
}

void create_context(void** context, unsigned flags, int device) {
  require_device(device);
  store(context, new_handle());
  contexts().flags[*context] = flags;
  push_context(*context);
}

void destroy_context(void* context) {
  require_context(context);
  refuse_unless(context != contexts().primary, error::invalid_context);
  release_all_of(context);
  contexts().flags.erase(context);
  std::erase(this_thread().contexts, context);
}

void get_current_context(void** context) {
  require_initialized();
  const std::vector<void*>& stack = this_thread().contexts;
  store(context, stack.empty() ? nullptr : stack.back());
}

void set_current_context(void* context) {
  require_context(context == nullptr ? contexts().primary : context);
  std::vector<void*>& stack = this_thread().contexts;
  if (!stack.empty()) {
    stack.pop_back();
  }
  if (context != nullptr) {
    stack.push_back(context);
  }
}

void push_context(void* context) {
  require_context(context);
  this_thread().contexts.push_back(context);
}

void pop_context(void** context) {
  std::vector<void*>& stack = this_thread().contexts;
  refuse_unless(!stack.empty(), error::invalid_context);
  store_if_wanted(context, stack.back());
  stack.pop_back();
}

void get_context_device(int* device) {
  current_context();
  store(device, 0);
}

void get_context_flags(unsigned* flags) {
  store(flags, contexts().flags.at(current_context()));
}

}  // namespace warpsmith::sanitize
