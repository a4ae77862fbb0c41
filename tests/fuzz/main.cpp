#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "properties.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string broken = warpsmith::test::broken_property(std::string(data, data + size));
  if (!broken.empty()) {
    std::cerr << broken << '\n';
    std::abort();
  }
  return 0;
}
