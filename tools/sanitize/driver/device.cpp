#include "sanitize/driver/device.hpp"

#include <cstdio>
#include <string_view>
#include <utility>

#include "sanitize/driver/call.hpp"
#include "sanitize/driver/contexts.hpp"
#include "sanitize/driver/model/attributes.hpp"
#include "sanitize/driver/session.hpp"

namespace warpsmith::sanitize {
namespace {

constexpr const char* bus_id = "0000:00:00.0";
constexpr int heap_limit = 2;

// In the order of CUlimit. Only the heap's size has an effect.
std::array<std::size_t, 7> device_limits = {1024, 1U << 20U, 8U << 20U, 2, 2048, 64, 0};
int cache_preference = 0;

std::size_t& limit_at(int limit) {
  use_context();
  refuse_unless(limit >= 0 && std::cmp_less(limit, device_limits.size()), error::unsupported_limit);
  return device_limits.at(limit);
}

void store_text(char* buffer, int size, const char* text) {
  refuse_unless(buffer != nullptr && size > 0);
  std::snprintf(buffer, static_cast<std::size_t>(size), "%s", text);
}

}  // namespace

void get_driver_version(int* version) {
  store(version, 13000);
}

void get_device_count(int* count) {
  require_device(0);
  store(count, 1);
}

void get_device(int* device, int ordinal) {
  require_device(ordinal);
  store(device, ordinal);
}

void get_device_name(char* name, int size, int device) {
  require_device(device);
  store_text(name, size, "Warpsmith CPU device");
}

void get_device_uuid(Uuid* uuid, int device) {
  require_device(device);
  store(uuid, Uuid{"Warpsmith's CPU"});
}

void get_device_attribute(int* value, int attribute, int device) {
  require_device(device);
  const int multiprocessors = session().cpu.device().info().multiprocessors;
  store(value, device_attribute(attribute, session().target, multiprocessors));
}

void get_bus_id(char* id, int size, int device) {
  require_device(device);
  store_text(id, size, bus_id);
}

// The domain at its start and the function at its end are both optional.
void get_device_by_bus_id(int* device, const char* id) {
  refuse_unless(id != nullptr);
  const std::string_view given = id;
  refuse_unless(given == bus_id || given == "00:00.0" || given == "0000:00:00",
                error::invalid_device);
  get_device(device, 0);
}

void can_access_peer(int* can, int device, int peer) {
  require_device(device);
  require_device(peer);
  store(can, 0);
}

void get_limit(std::size_t* value, int limit) {
  store(value, limit_at(limit));
}

void set_limit(int limit, std::size_t value) {
  limit_at(limit) = value;
  if (limit == heap_limit) {
    session().cpu.set_heap_bytes(value);
  }
}

void get_cache_preference(int* preference) {
  use_context();
  store(preference, cache_preference);
}

void set_cache_preference(int preference) {
  use_context();
  refuse_unless(preference >= 0 && preference <= 3);
  cache_preference = preference;
}

void add_log_callback(void* callback, void* /*data*/, void** handle) {
  refuse_unless(callback != nullptr);
  store_if_wanted(handle, new_handle());
}

void remove_log_callback(void* handle) {
  refuse_unless(handle != nullptr);
}

void accept_hint() {
  use_context();
}

}  // namespace warpsmith::sanitize
