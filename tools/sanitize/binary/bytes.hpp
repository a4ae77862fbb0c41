// Reading binary formats whose sizes and offsets cannot be trusted.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpsmith::sanitize {

/// Throws if one module, once it is unpacked or linked, would exceed the limit of 1 GiB.
void require_code_size(std::uint64_t bytes);

/// Throws "the device code is damaged: REASON".
[[noreturn]] void fail_damaged(const std::string& reason);

/// Throws if the part does not lie within `bytes`. `what` names it in the message.
std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size,
                       std::string_view what);

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset, std::string_view what) {
  std::array<char, sizeof(T)> copy = {};
  slice(bytes, offset, copy.size(), what).copy(copy.data(), copy.size());
  return std::bit_cast<T>(copy);
}

/// All that comes before the first NUL, if there is one.
std::string_view until_nul(std::string_view bytes);

}  // namespace warpsmith::sanitize
