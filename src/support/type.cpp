#include "warpsmith/support/type.hpp"

#include <algorithm>
#include <array>

#include "support/register_types.hpp"

namespace warpsmith {
namespace {

constexpr std::array<std::string_view, type_count + 8> type_names = {
    "pred", "b8",   "b16",      "b32",      "b64",  "b128", "u8",   "u16",  "u32",   "u64",
    "s8",   "s16",  "s32",      "s64",      "f16",  "bf16", "f32",  "f64",  "f16x2", "bf16x2",
    "e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz", "e2m1", "e2m3", "e3m2", "ue8m0"};

}  // namespace

std::string_view to_string(Type type) {
  return type_names.at(static_cast<std::size_t>(type));
}

std::optional<Type> type_named(std::string_view name) {
  const std::optional<Type> type = element_type_named(name);
  return type < Type{type_count} ? type : std::nullopt;
}

std::optional<Type> element_type_named(std::string_view name) {
  const auto* found = std::ranges::find(type_names, name);
  if (found == type_names.end()) {
    return std::nullopt;
  }
  return static_cast<Type>(found - type_names.begin());
}

}  // namespace warpsmith
