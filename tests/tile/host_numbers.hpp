// C++'s own operators on numbers whose types are chosen as the program runs. Nothing here knows how
// Warpsmith promotes or folds.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace warpsmith::test {

using HostNumber =
    std::variant<bool, std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t,
                 std::int32_t, std::uint64_t, std::int64_t, float, double>;

// Each result is empty where C++ has none, or where it is a NaN.

/// `op` is a binary operator, "min", "max" or "ceil_div".
std::optional<HostNumber> host_binary(std::string_view op, HostNumber a, HostNumber b);
/// `op` is "-", "~" or "abs".
std::optional<HostNumber> host_unary(std::string_view op, HostNumber a);
/// To the type of `like`.
std::optional<HostNumber> host_cast(HostNumber like, HostNumber a);
HostNumber host_select(bool condition, HostNumber a, HostNumber b);

}  // namespace warpsmith::test
