// Whatever the bytes, the readers of device code give a result or throw an `Error`.
#include <cstdint>
#include <string>

#include "sanitize/binary/executable.hpp"
#include "sanitize/binary/image.hpp"
#include "sanitize/binary/link.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpsmith;
  const std::string_view image(reinterpret_cast<const char*>(data), size);
  const Target target("sm_90a");
  sanitize::target_needed_by(image, target);
  try {
    const std::string ptx = sanitize::ptx_in(image, target).ptx;
    sanitize::link_ptx({ptx, ptx});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
