// The part of AMD's code object manager that Warpsmith calls. If amd_comgr.h is installed, a test
// validates these declarations against it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpsmith::comgr {

/// A handle to data, to a data set, or to an action's settings.
struct Object {
  std::uint64_t handle = 0;
};

inline constexpr int data_source = 1;
inline constexpr int data_log = 5;
inline constexpr int data_relocatable = 7;
inline constexpr int data_executable = 8;

/// Version 3, in ROCm 6.4, renumbered the actions.
struct Actions {
  int link;
  int assemble;
};
inline constexpr Actions actions_of_version2 = {9, 10};
inline constexpr Actions actions_of_version3 = {7, 8};

// X(exported symbol after "amd_comgr_", parameters). Each returns 0 if it succeeds.
#define WARPSMITH_COMGR_FUNCTIONS(X)                                \
  X(create_data, int, Object*)                                      \
  X(release_data, Object)                                           \
  X(set_data, Object, std::size_t, const char*)                     \
  X(set_data_name, Object, const char*)                             \
  X(get_data, Object, std::size_t*, char*)                          \
  X(create_data_set, Object*)                                       \
  X(destroy_data_set, Object)                                       \
  X(data_set_add, Object, Object)                                   \
  X(action_data_get_data, Object, int, std::size_t, Object*)        \
  X(create_action_info, Object*)                                    \
  X(destroy_action_info, Object)                                    \
  X(action_info_set_isa_name, Object, const char*)                  \
  X(action_info_set_option_list, Object, const char**, std::size_t) \
  X(action_info_set_logging, Object, bool)                          \
  X(do_action, int, Object, Object, Object)

struct Library {
#define WARPSMITH_DECLARE(name, ...) int (*name)(__VA_ARGS__) = nullptr;  // NOLINT
  WARPSMITH_COMGR_FUNCTIONS(WARPSMITH_DECLARE)
#undef WARPSMITH_DECLARE
  void (*get_version)(std::size_t*, std::size_t*) = nullptr;
};

}  // namespace warpsmith::comgr
