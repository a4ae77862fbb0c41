// Reading binary formats whose sizes and offsets cannot be trusted.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace warpsmith::sanitize {

/// The most that one piece of device code may hold, once it is unpacked or linked.
inline constexpr std::uint64_t max_code_bytes = std::uint64_t{1} << 30U;

/// Throws "the device code is damaged: REASON".
[[noreturn]] void fail_damaged(const std::string& reason);

/// Throws if the part does not lie within `bytes`. `what` names it in the message.
std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size,
                       std::string_view what);

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset, std::string_view what) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
  return value;
}

/// All that comes before the first NUL, if there is one.
std::string_view until_nul(std::string_view bytes);

}  // namespace warpsmith::sanitize
