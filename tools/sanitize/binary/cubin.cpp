#include "sanitize/binary/cubin.hpp"

#include <algorithm>

#include "sanitize/binary/elf.hpp"

namespace warpsmith::sanitize {

std::string ptx_of_cubin(std::string_view cubin) {
  std::string text(ElfFile(cubin).section(".nv_debug_ptx_txt"));
  std::ranges::replace(text, '\0', '\n');
  return text;
}

}  // namespace warpsmith::sanitize
