// The PTX in the images that a program loads or links.
#pragma once

#include <cstddef>
#include <string>

#include "sanitize/driver/call.hpp"

namespace warpsmith::sanitize {

/// Runs `action`. If it cannot read or load its code, that is reported, and the call fails.
template <class Action>
auto with_code(Result failure, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    report_fatal(error.diagnostic());
    throw Refusal(error.diagnostic().kind == FindingKind::target ? error::no_binary : failure);
  }
}

std::string ptx_of_image(const void* image);
std::string ptx_of_file(const char* path);

/// No compiler runs, so the logs stay empty and the options that tune it have nothing to change.
void apply_jit_options(unsigned count, const int* options, void** values);

// The bodies of calls.
void create_linker(unsigned count, const int* options, void** values, void** linker);
void link_data(void* linker, int type, const char* image, std::size_t bytes, const char* name,
               unsigned count, const int* options, void** values);
void link_file(void* linker, int type, const char* path, unsigned count, const int* options,
               void** values);
void complete_link(void* linker, const char** image, std::size_t* bytes);
void destroy_linker(void* linker);

}  // namespace warpsmith::sanitize
