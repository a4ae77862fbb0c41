// The modifiers that the float families share.
#pragma once

#include <optional>

#include "interp/float_writer.hpp"
#include "interp/ptx/lanes.hpp"

namespace warpsmith::interp {

/// Takes `.rn`, `.rz`, `.rm` or `.rp`.
inline std::optional<Rounding> take_rounding(Decoder& in) {
  const std::string_view name = in.take_any({"rn", "rz", "rm", "rp"});
  if (name.empty()) {
    return std::nullopt;
  }
  return static_cast<Rounding>(std::string_view("nzmp").find(name[1]));
}

/// Takes `.ftz` if `type` is one of those that comparisons and arithmetic can flush.
inline bool take_flush(Decoder& in, Type type) {
  return (type == f32 || type == f16 || type == f16x2) && in.take("ftz");
}

}  // namespace warpsmith::interp
