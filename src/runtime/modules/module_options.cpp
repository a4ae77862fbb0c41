#include "warpsmith/runtime/module_options.hpp"

#include "support/host/environment.hpp"

namespace warpsmith {

ModuleOptions ModuleOptions::from_environment() {
  return {environment_text("WARPSMITH_CACHE_DIR"),
          environment_number("WARPSMITH_CACHE_BYTES", ModuleOptions().cache_bytes),
          environment_text("WARPSMITH_DUMP_DIR"),
          environment_number("WARPSMITH_LINE_INFO", 0) != 0};
}

}  // namespace warpsmith
