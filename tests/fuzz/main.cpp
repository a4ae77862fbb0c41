#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  const std::string broken =
      warpsmith::test::broken_property(text) + warpsmith::test::broken_amdgcn_property(text);
  if (!broken.empty()) {
    std::cerr << broken << '\n';
    std::abort();
  }
  return 0;
}
