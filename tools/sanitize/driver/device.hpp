// The bodies of the calls that describe the device and set its limits.
#pragma once

#include <array>
#include <cstddef>

namespace warpsmith::sanitize {

using Uuid = std::array<char, 16>;

void get_driver_version(int* version);
void get_device_count(int* count);
void get_device(int* device, int ordinal);
void get_device_name(char* name, int size, int device);
void get_device_uuid(Uuid* uuid, int device);
void get_device_attribute(int* value, int attribute, int device);
void get_bus_id(char* id, int size, int device);
void get_device_by_bus_id(int* device, const char* id);
void can_access_peer(int* can, int device, int peer);

void get_limit(std::size_t* value, int limit);
void set_limit(int limit, std::size_t value);
void get_cache_preference(int* preference);
void set_cache_preference(int preference);

/// The driver's log stays empty, because findings take its place.
void add_log_callback(void* callback, void* data, void** handle);
void remove_log_callback(void* handle);

/// For a call that only steers a cache or a profiler, which the CPU device does not have.
void accept_hint();

}  // namespace warpsmith::sanitize
