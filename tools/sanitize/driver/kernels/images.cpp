#include "sanitize/driver/kernels/images.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <fmt/core.h>

#include "sanitize/binary/image.hpp"
#include "sanitize/binary/link.hpp"
#include "sanitize/driver/contexts.hpp"
#include "sanitize/driver/session.hpp"
#include "warpsmith/support/files.hpp"

namespace warpsmith::sanitize {
namespace {

struct Linker {
  static constexpr const char* noun = "linker";

  std::vector<std::string> inputs;
  std::string output;
};

// The values of CUjit_option that have a result, or that would change what the code does.
enum JitOption : std::uint8_t {
  jit_wall_time = 2,
  jit_info_log = 3,
  jit_info_log_bytes = 4,
  jit_error_log = 5,
  jit_error_log_bytes = 6,
  jit_global_symbols = 17,
  jit_overrides_directives = 33,
};

std::string extract_ptx(const std::function<ModuleText()>& extract) {
  ModuleText module = with_code(error::invalid_image, extract);
  std::ranges::for_each(module.warnings, report);
  return std::move(module.ptx);
}

std::string ptx_of_bytes(std::string_view image) {
  return extract_ptx([&] { return ptx_in(image, session().target); });
}

void add_linker_input(void* linker, int type, const std::function<std::string()>& find_ptx) {
  constexpr int last_plain_type = 2;
  if (type > last_plain_type) {
    fail_unsupported("linking anything but PTX, cubins and fat binaries");
  }
  object<Linker>(linker)->inputs.push_back(find_ptx());
}

}  // namespace

std::string ptx_of_image(const void* image) {
  refuse_unless(image != nullptr);
  return extract_ptx([&] { return ptx_at(image, session().target); });
}

std::string ptx_of_file(const char* path) {
  refuse_unless(path != nullptr);
  try {
    return ptx_of_bytes(read_file(path));
  } catch (const Unavailable&) {
    throw Refusal(error::file_not_found);
  }
}

void apply_jit_options(unsigned count, const int* options, void** values) {
  require_device(0);
  refuse_unless(count == 0 || (options != nullptr && values != nullptr));
  std::map<int, void**> given;
  for (unsigned i = 0; i < count; ++i) {
    given[options[i]] = &values[i];
  }
  for (const int option : {jit_global_symbols, jit_overrides_directives}) {
    if (given.contains(option)) {
      fail_unsupported(fmt::format("JIT option {}", option));
    }
  }
  for (const int log : {jit_info_log, jit_error_log}) {
    if (given.contains(log) && given.contains(log + 1) && *given[log + 1] != nullptr) {
      store_if_wanted(static_cast<char*>(*given[log]), '\0');
    }
  }
  for (const int result : {jit_wall_time, jit_info_log_bytes, jit_error_log_bytes}) {
    store_if_wanted(given[result], nullptr);
  }
}

void create_linker(unsigned count, const int* options, void** values, void** linker) {
  apply_jit_options(count, options, values);
  create_object(linker, std::make_shared<Linker>());
}

void link_data(void* linker, int type, const char* image, std::size_t bytes, const char* /*name*/,
               unsigned count, const int* options, void** values) {
  apply_jit_options(count, options, values);
  refuse_unless(image != nullptr);
  add_linker_input(linker, type, [&] { return ptx_of_bytes({image, bytes}); });
}

void link_file(void* linker, int type, const char* path, unsigned count, const int* options,
               void** values) {
  apply_jit_options(count, options, values);
  add_linker_input(linker, type, [&] { return ptx_of_file(path); });
}

// A GPU's driver gives a cubin, but the calls that load one take PTX just as well.
void complete_link(void* linker, const char** image, std::size_t* bytes) {
  Linker& found = *object<Linker>(linker);
  refuse_unless(!found.inputs.empty());
  found.output = with_code(error::invalid_ptx, [&] { return link_ptx(found.inputs); });
  store(image, found.output.c_str());
  store_if_wanted(bytes, found.output.size() + 1);
}

void destroy_linker(void* linker) {
  destroy_object<Linker>(linker);
}

}  // namespace warpsmith::sanitize
